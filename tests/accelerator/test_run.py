"""``python -m tensorcore run`` is Python, but with NumPy accelerated."""

import multiprocessing
import os
import re
import subprocess
import sys

import pytest

IS_ON = """
def is_on(_=None):
    import numpy as np
    return bool(np.ones((5000, 2), "f2").sum(0)[0] == 5000)
"""
RUN = ["-m", "tensorcore", "run"]


@pytest.fixture
def python(tmp_path):
    def run(source, *arguments, **environment):
        (tmp_path / "program.py").write_text(IS_ON + source)
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=os.environ | environment, input="typed",
            capture_output=True, text=True, timeout=120, check=False,
        )  # fmt: skip
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("program", [["program.py"], ["-m", "program"]])
@pytest.mark.parametrize("ending", ["sys.exit(3)", "np.ones(2) + np.ones(3)"])
def test_a_program_sees_and_does_what_it_would_under_python(python, program, ending):
    source = f"""
import sys
print("numpy" in sys.modules)
import numpy as np
print(sys.argv, sys.path, __name__, __file__, __spec__ and __spec__.name, sys.stdin.read(), sys.flags.optimize)
{ending}
"""
    arguments = [*program, "--strict", "-m", "--", "a b", "-h"]
    assert python(source, "-O", *RUN, *arguments) == python(source, "-O", *arguments)


@pytest.mark.parametrize("first", ["", "import tensorcore", "import importlib.util; importlib.util.find_spec('numpy')"])
def test_it_is_accelerated_whatever_comes_first(python, first):
    assert python(f"{first}\nprint(is_on())", *RUN, "program.py") == (0, "True\n", "")


def test_the_users_own_sitecustomize_still_runs(python, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("note = 'mine'")
    source = "import sitecustomize; print(sitecustomize.note, is_on())"
    assert python(source, *RUN, "program.py", PYTHONPATH=str(tmp_path / "site"))[1] == "mine True\n"


def test_it_reaches_workers_and_reports_their_calls(python, require):
    require("joblib")
    source = """
def work():
    import numpy as np
    np.argsort([2.0, 1.0])
    return is_on()

if __name__ == "__main__":
    import multiprocessing, joblib
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(work))
    print(*joblib.Parallel(2)([joblib.delayed(work)()]))
"""
    status, out, err = python(source, *RUN, "--report", "program.py")
    workers = len(multiprocessing.get_all_start_methods()) + 1
    assert (status, out.split()) == (0, ["True"] * workers)
    assert re.search(rf"argsort that is not stable +{workers}  first at .*program.py:8\n", err)
    assert err.count("left to NumPy") == 1


SOURCE = """
import numpy as np
for _ in range(3):
    np.exp(np.ones(4))
    np.linalg.eigvals(np.eye(2))
np.sin(1j)
"""


def test_the_report_counts_both_kinds_of_call(python, tmp_path):
    status, out, err = python(SOURCE, *RUN, "--report", "program.py", TMPDIR=str(tmp_path))
    assert (status, out) == (0, "")
    assert "exp 3" in err
    assert re.search(
        r"linalg.eigvals +3  first at .*program.py:9\n +sin of complex128 +1  first at .*program.py:10\n", err
    )
    assert not list(tmp_path.glob("tensorcore-report-*"))


def test_strict_raises_at_the_first(python):
    status, _, err = python(SOURCE, *RUN, "--strict", "program.py")
    assert status == 1
    assert "line 9" in err
    assert "RuntimeError: accelerate(strict=True): linalg.eigvals is left to NumPy" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (RUN, "name a script"),
        ([*RUN, "--fast", "program.py"], "--fast"),
        ([*RUN, "absent.py"], "absent.py"),
        (["-E", *RUN, "program.py"], "-E"),
        ([*RUN, "-I", "program.py"], "-I"),
    ],
)
def test_a_bad_command_names_its_fault(python, arguments, cause):
    status, _, err = python("", *arguments)
    assert status == 2
    assert cause in err
