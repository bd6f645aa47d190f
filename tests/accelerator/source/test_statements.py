"""Array statements are fused, and a program cannot tell."""

import types

import numpy as np
import pytest
from source_programs import Program, eagerly, needs_compiling

from tensorcore.spec.operations import OPERATIONS

pytestmark = needs_compiling

RNG = np.random.default_rng(0)
U, V = RNG.random((2, 9, 11)) + 0.5

FUSED = [
    "u[1:-1, 1:-1] = u[1:-1, 1:-1] + 0.2 * (v[2:, 1:-1] + v[:-2, 1:-1] - 2 * u[1:-1, 1:-1])",
    "u[1:] += 0.5 * u[:-1]",
    "u[::-1] = u * 2 + v",
    "a = u[1:]; b = u[1:]; w = u[1:] * a + b * u[1:], u[1:]",
    "u[:, 1] = (u[:, 1] - u[:, 0]) / (u[:, 1] + v[:, 1])",
    "w = np.roll(u, 1, 0) + np.roll(u, -1, axis=1) - 2 * u",
    "w = np.where(u > 1, np.exp(-u), np.sqrt(v)) ** 2",
    "w = ((u - v) ** 2).sum(axis=1)",
    "w = (u - v) ** 7 + (u + v) ** -12 * u ** u.ndim ** 3",
    "w = np.max(np.abs(u - v))",
    "w = np.outer(u[0], v[:, 0]) + 1",
    "w = (u[:, None, :] - v[:, :, None]) * 2",
    "m = u > 1; u[m] = u[m] ** 2 + v[m]",
    "u[u > v] += 1",
    "a = u * v; b = a + u; a -= b * v; w = a, b",
    "w = (u * 100).astype(np.float32) + np.round(v * 3)",
    "w = u.T * v.T + u[0][:, None]",
]


def function_of(statements, parameters="u, v"):
    return f"def f({parameters}):\n    {statements}\n    return locals()\n"


@pytest.mark.parametrize("uses_llvm", [False, True])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("statements", FUSED)
def test_these_are_fused_with_or_without_llvm(statements, dtype, uses_llvm, tmp_path):
    with eagerly(uses_llvm):
        program = Program(function_of(statements), tmp_path)
        assert program.check(U.astype(dtype), V.astype(dtype), times=5).compiled() == {"Statements"}


@pytest.mark.parametrize("orders", ["FF", "CF", "FC"])
def test_results_have_numpys_layouts(program, orders):
    arguments = [np.array(x, order=order) for x, order in zip((U, V), orders, strict=True)]
    made = program(function_of("a = u * v + u; b = u[:, :1] * v[0] + u; c = (u * v).sum()")).check(*arguments)
    assert made.compiled() == {"Statements"} or orders != "FF"


@pytest.mark.parametrize("uses_llvm", [False, True])
def test_an_exponent_may_change_from_run_to_run(uses_llvm, tmp_path):
    with eagerly(uses_llvm):
        program = Program(function_of("w = (u + 1) ** n + u", "u, n"), tmp_path)
        for n in (5, 6, -7, 16, 15, 2, 0, 9.0, 9.5, np.float64(11), np.float64(3)):
            assert program.check(U, n).compiled() == {"Statements"}


def test_integers_that_are_clipped_to_a_negative_zero_keep_their_bits(program):
    made = program(function_of("w = np.clip(u, -1, v) * 2 * 3"))
    assert made.check(np.zeros(U.shape, "u2"), np.full(U.shape, -0.0)).compiled() == {"Statements"}


def test_attributes_are_read_and_written(program):
    made = program(function_of("o.u = o.u + o.rate * (v - o.u); o.u[1:] -= o.u[:-1] * 2", "o, v"))
    assert made.check(types.SimpleNamespace(u=U, rate=0.1), V).compiled() == {"Statements"}


@pytest.mark.parametrize("action", ["always", "error"])
@pytest.mark.parametrize("errstate", [{}, {"all": "raise"}, {"all": "ignore"}, {"divide": "ignore"}, {"under": "warn"}])
@pytest.mark.parametrize("statements", ["w = u * 2\n    u += np.log(v - 1) * w", "u[1:] = u[1:] / (v[1:] - 1) + 1"])
def test_late_trouble_warns_or_raises_as_without_us(program, statements, errstate, action):
    made = program(function_of(statements)).check(U, V + 1)
    assert made.compiled() == {"Statements"}
    troubled = V + 1
    troubled[-1, -1] = 1
    made.check(U, troubled, action=action, **errstate)
    plain, _ = made.outcomes(lambda: [U.copy(), troubled])
    assert "divide by zero" in str(plain["warnings"])


class Doubling(np.ndarray):
    def __add__(self, other):
        return np.asarray(self) * 2


@pytest.mark.parametrize(
    "other",
    [
        U.view(Doubling), np.ma.masked_less(U, 1), U.astype(">f8"), U.astype(object), U.astype("i2"), U[:1], U[:, :5],
        U[:0], U.tolist(), 2.0, np.array(2.0), np.broadcast_to(U[0], U.shape), None,
    ],
    ids=lambda x: f"{type(x).__name__} {getattr(x, 'dtype', '')} {np.shape(x)}",
)  # fmt: skip
def test_a_plan_declines_operands_that_it_was_not_made_for(program, other):
    made = program(function_of("w = (u + v) * 2; u += w * v")).check(U, V)
    assert made.compiled() == {"Statements"}
    made.check(other, V).check(U, other)


def test_properties_and_rebound_functions_are_called_as_often_and_in_order(program):
    made = program("""
        calls = []
        class Box:
            @property
            def u(self):
                calls.append("u")
                return np.ones(3)
        def loud(x):
            calls.append("abs")
            return x
        def f(v, is_rebound):
            global abs
            if is_rebound:
                abs = loud
            w = abs(v * 2) + v
            return w * Box().u + Box().u
    """)
    assert made.check(-U[0, :3], False).compiled() == {"Statements"}
    made.check(-U[0, :3], True)
    assert made.guarded["calls"][-3:] == ["abs", "u", "u"]


def test_an_array_that_cannot_be_written_raises(program):
    made = program(function_of("w = v * 2; u[1:] = w[1:] + v[1:]")).check(U, V)
    plain, guarded = made.outcomes(lambda: [np.frombuffer(U.tobytes()).reshape(U.shape), V])
    assert guarded == plain
    assert "read-only" in str(guarded["error"])


def test_a_target_is_found_after_the_call_that_moves_it(program):
    made = program("""
        def step(s):
            s.t += 1
            return s.u * 2 + s.t
        def f(s, rows):
            rows[s.t] = step(s)
            a = s.u.T
            b = s.u.T
            return a * 2 + b, a, b
    """)
    made.check(types.SimpleNamespace(t=0, u=U[0]), V)


@pytest.mark.parametrize("statement", ["w = np.where(np.arcsin(u) > v, v, v) * 2", "w = (np.arcsin(u) > v) & (k != k)"])
def test_work_that_cannot_change_the_result_still_warns(statement, tmp_path):
    with eagerly(True):
        program = Program(function_of(statement, "u, v, k"), tmp_path)
        program.check(U / 2, V, V.astype(int), times=5).check(U * 2, V, V.astype(int))


ORDINARY = [0.0, -0.0, 1, -1, 2, 0.5, -0.3, 2.5, -7, 1e-20, 40, -200, 1e6]
FUNCTIONS = [name for name in OPERATIONS if type(getattr(np, name, None)) is np.ufunc]


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_ordinary_values_do_not_make_a_pass_give_up(dtype, program):
    """A body computes all its cases. One that divides 0 by 0 in a case that it does not choose would."""
    values = np.array([complex(a, b) for a in ORDINARY for b in ORDINARY[:8]] if dtype == "c16" else ORDINARY, dtype)
    troubled = []
    for name in FUNCTIONS:
        ufunc = getattr(np, name)
        if not any(types.startswith(values.dtype.char * ufunc.nin) for types in ufunc.types) or ufunc.nout > 1:
            continue
        operands = [x.ravel() for x in np.meshgrid(values, values)]
        with np.errstate(all="ignore"):
            is_finite = abs(ufunc(*operands[: ufunc.nin])) < 1e30
        text = function_of(f"w = np.{name}({', '.join('uv'[: ufunc.nin])}) * 2 + 1")
        made = program(text).check(*(x[is_finite] for x in operands), times=4)
        if "NaN" in str([made.reasons(), *(plan.complaint for plan in made.plans())]):
            troubled.append(name)
    assert not troubled
