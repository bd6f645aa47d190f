"""Whatever looks at a program sees the one that was written."""

import cProfile
import inspect
import marshal
import pickle
import pstats
import sys

import numpy as np
import pytest
from source_programs import needs_compiling

import tensorcore as tc
from tensorcore.accelerator.source import guards

pytestmark = needs_compiling

TEXT = """
def twice(a):
    return 2 * a
def f(x):
    '''Its docstring.'''
    for i in range(len(x)):
        x[i] = twice(x[i])
    return x
def g(u, v):
    w = u * v + u
    return w * w
"""
X = np.arange(9.0)


@pytest.fixture
def made(program):
    made = program(TEXT).check(X)
    made.guarded["g"](X, X)
    assert made.compiled() == {"Loop", "Statements"}
    return made


def test_inspect_sees_the_source_and_leaves_the_guards(made):
    f, plain = made.guarded["f"], made.plain["f"]
    assert (inspect.getsource(f), inspect.signature(f), f.__doc__) == (
        inspect.getsource(plain), inspect.signature(plain), "Its docstring.",
    )  # fmt: skip
    assert guards.is_guarded(f)


def test_a_functions_code_is_the_one_that_python_compiled(made):
    assert marshal.loads(marshal.dumps(made.guarded["f"].__code__)) == made.plain["f"].__code__


def test_cloudpickle_takes_the_function_as_written(made, require):
    copy = pickle.loads(require("cloudpickle").dumps(made.guarded["f"]))
    assert not guards.is_guarded(copy)
    assert (copy(X.copy()) == 2 * X).all()


def test_fuse_traces_a_compiled_function(made):
    assert (tc.fuse(made.guarded["g"])(X, X) == made.plain["g"](X, X)).all()


def test_numba_compiles_a_compiled_function(made, require):
    assert (require("numba").njit(made.guarded["g"])(X, X) == made.plain["g"](X, X)).all()


def test_a_profiler_counts_every_call(made):
    with cProfile.Profile() as profile:
        made.guarded["f"](X.copy())
    assert pstats.Stats(profile).get_stats_profile().func_profiles["twice"].ncalls == "9"


def test_a_tracer_that_comes_late_sees_every_line_and_variable(made):
    def steps_of(function):
        steps = []

        def trace(frame, event, _):
            step = event, frame.f_lineno, frame.f_locals.get("i")
            steps.extend([step] * ([step] != steps[-1:]))
            return trace

        former = sys.gettrace()
        sys.settrace(trace)
        function(X.copy())
        sys.settrace(former)
        return steps

    assert steps_of(made.guarded["f"]) == steps_of(made.plain["f"])
