import copy
import pickle

import numpy as np
import pytest

import tensorcore as tc
from tensorcore._kernels import Engine


def test_every_backend_is_listed_and_either_runs_or_says_why_not():
    assert {"simd", "portable", "blas"} <= {backend.name for backend in tc.list_backends()}
    for backend in tc.list_backends():
        assert backend.info
        if backend.available:
            assert tc.get_backend(backend.name) is backend
            assert tc.sum(np.ones(3), backend=backend.name) == 3
        else:
            with pytest.raises(tc.BackendUnavailableError) as caught:
                tc.sum(np.ones(3), backend=backend.name)
            assert backend.info in str(caught.value)


def test_an_unknown_backend_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"'fast'.*simd, portable, blas"):
        tc.get_backend("fast")
    with pytest.raises(TypeError, match="int"):
        tc.get_backend(3)


def test_the_automatic_choice_is_the_fastest_instruction_set(run_python):
    fastest = Engine.instruction_sets()[-1]
    if fastest == "generic":
        pytest.skip("this CPU has no vector kernels")
    assert run_python("b = tc.get_backend(); print(b.name, b.info)").startswith(f"simd {fastest} ")


@pytest.mark.parametrize("name", Engine.instruction_sets()[1:])
def test_the_environment_chooses_the_instruction_set(run_python, name):
    assert run_python("print(tc.get_backend().info)", TENSORCORE_ISA=name).startswith(name)


def test_the_generic_instruction_set_selects_portable_and_turns_simd_off(run_python):
    script = """
        print(tc.get_backend().name)
        try:
            tc.add(1, 1, backend="simd")
        except tc.BackendUnavailableError as error:
            print(error)
    """
    name, message = run_python(script, TENSORCORE_ISA="generic").splitlines()
    assert name == "portable"
    assert "'portable'" in message


def test_an_instruction_set_that_the_cpu_lacks_is_a_clear_error(run_python):
    lacking = "avx2" if "neon" in Engine.instruction_sets() else "neon"
    with pytest.raises(AssertionError, match=f"BackendUnavailableError: TENSORCORE_ISA={lacking} .*generic"):
        run_python("", TENSORCORE_ISA=lacking)


def test_a_backend_pickles_and_copies_as_itself():
    for backend in tc.list_backends():
        assert pickle.loads(pickle.dumps(backend)) is copy.deepcopy(backend) is backend
