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
    # From Python 3.14 on, joblib's import adds a method of its own, which a plain Pool cannot use.
    methods = [method for method in multiprocessing.get_all_start_methods() if not method.startswith("loky")]
    source = f"""
def work():
    import numpy as np
    np.interp(1, [0], [2])
    return is_on()

if __name__ == "__main__":
    import multiprocessing, joblib
    for method in {methods}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(work))
    print(*joblib.Parallel(2)([joblib.delayed(work)()]))
"""
    status, out, err = python(source, *RUN, "--report", "program.py")
    workers = len(methods) + 1
    assert (status, out.split()) == (0, ["True"] * workers)
    assert re.search(rf"interp +{workers}  first at .*program.py:8\n", err)
    assert err.count("left to NumPy") == 1


SOURCE = """
import numpy as np
for _ in range(3):
    np.exp(np.ones(4))
    np.interp(1, [0], [2])
np.fft.fft(np.ones(2, np.longdouble))
"""


def test_the_report_counts_both_kinds_of_call(python, tmp_path):
    status, out, err = python(SOURCE, *RUN, "--report", "program.py", TMPDIR=str(tmp_path))
    assert (status, out) == (0, "")
    assert "exp 3" in err
    assert re.search(r"interp +3  first at .*program.py:9\n +fft +1  first at .*program.py:10\n", err)
    assert not list(tmp_path.glob("tensorcore-report-*"))


def test_strict_raises_at_the_first(python):
    status, _, err = python(SOURCE, *RUN, "--strict", "program.py")
    assert status == 1
    assert "line 9" in err
    assert "RuntimeError: accelerate(strict=True): interp is left to NumPy" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (RUN, "name a script"),
        ([*RUN, "--fast", "program.py"], "--fast"),
        ([*RUN, "absent.py"], "absent.py"),
        (["-E", *RUN, "program.py"], "-E"),
        ([*RUN, "-I", "program.py"], "-I"),
        ([*RUN, "-u", "-I", "program.py"], "-I"),
        ([*RUN, "-W", "error", "-uS", "program.py"], "-S"),
    ],
)
def test_a_bad_command_names_its_fault(python, arguments, cause):
    status, _, err = python("", *arguments)
    assert status == 2
    assert cause in err


@pytest.mark.parametrize(
    "command",
    [
        ["-Om", "tensorcore", "run"],
        ["-Omtensorcore", "run"],
        ["-X", "utf8", "-O", *RUN],
        [*RUN, "-uOWignore::ImportWarning"],
    ],
)
def test_pythons_options_may_be_spelled_in_any_way(python, command):
    assert python("print(__debug__, is_on())", *command, "program.py") == (0, "False True\n", "")


@pytest.mark.parametrize("first", ["numpy", "tensorcore"])
def test_it_is_accelerated_if_a_pth_file_has_imported_numpy(python, tmp_path, first):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (packages,) = (tmp_path / "venv").rglob("site-packages")
    ours = "".join(f"site.addsitedir({folder!r}); " for folder in sys.path if folder.endswith("site-packages"))
    (packages / "early.pth").write_text(f"import site; {ours}import {first}\n")
    (executable,) = (tmp_path / "venv").glob("Scripts/python.exe" if os.name == "nt" else "bin/python")
    done = subprocess.run(
        [executable, *RUN, "-c", IS_ON + "print(is_on())"], capture_output=True, text=True, check=False
    )
    assert (done.stdout, done.stderr) == ("True\n", "")


@pytest.mark.parametrize("order", [("numpy", "tensorcore"), ("tensorcore.linalg", "numpy"), ("numpy", "numpy.fft")])
def test_threads_may_import_numpy_and_tensorcore_at_once(python, order):
    source = f"""
import threading, time
found = []
def work(name):
    __import__(name)
    found.append(is_on())
threads = [threading.Thread(target=work, args=[name]) for name in {order}]
for thread in threads:
    thread.start()
    time.sleep(0.002)
for thread in threads:
    thread.join()
print(found)
"""
    assert python(source, *RUN, "--strict", "program.py") == (0, "[True, True]\n", "")


IN_A_WORKER = """
def work():
    import numpy as np
    for _ in range(2):
        try:
            np.interp(1, [0], [2])
        except RuntimeError:
            pass

if __name__ == "__main__":
    import multiprocessing
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(work)
"""


def test_the_report_has_the_workers_findings_if_only_they_import_numpy(python):
    status, _, err = python(IN_A_WORKER, *RUN, "--report", "program.py")
    assert status == 0
    assert re.search(r"interp +2  first at .*program.py:10\n", err)


@pytest.mark.parametrize(
    "source", [IN_A_WORKER, IN_A_WORKER.replace("pool.apply(work)", "work()")], ids=["worker", "main"]
)
def test_a_refusal_that_is_caught_is_printed_once_and_fails_the_run(python, tmp_path, source):
    source += "    unclosed = open('result.txt', 'w'); unclosed.write('kept'); print('done')"
    status, out, err = python(source, *RUN, "--strict", "program.py", TMPDIR=str(tmp_path))
    assert (status, out, (tmp_path / "result.txt").read_text()) == (1, "done\n", "kept")
    assert len(re.findall(r"strict refuses interp, first at .*program.py:10\n", err)) == 1
    assert not list(tmp_path.glob("tensorcore-report-*"))


def test_strict_leaves_the_status_of_a_program_that_it_does_not_refuse(python):
    assert python("assert is_on(); raise SystemExit(3)", *RUN, "--strict", "program.py") == (3, "", "")


REPLACING = """
import numpy as np
from ctypes import POINTER, PYFUNCTYPE, byref, c_int, c_void_p, py_object, pythonapi
table_of = PYFUNCTYPE(POINTER(c_void_p), py_object, c_void_p)(("PyCapsule_GetPointer", pythonapi))
table = table_of(np._core._multiarray_umath._UFUNC_API, None)
replace_loop_by_signature = PYFUNCTYPE(c_int, py_object, c_void_p, c_void_p, c_void_p)(table[30])
def exchange(ufunc, loop):
    former = c_void_p()
    assert replace_loop_by_signature(ufunc, loop, (c_int * 2)(*[np.dtype("d").num] * 2), byref(former)) == 0
    return former
def replace(ufunc):
    loop = exchange(np.absolute, None)
    exchange(np.absolute, loop)
    exchange(ufunc, loop)
"""


def test_a_loop_that_we_left_to_numpy_gets_its_calls_back_once_it_is_replaced(python):
    source = REPLACING + "print(np.negative(np.ones(1))); replace(np.negative); print(np.negative(np.ones(1)))"
    status, out, _ = python(source, *RUN, "program.py")
    assert (status, out.split()) == (0, ["[-1.]", "[1.]"])


def test_the_report_notices_a_loop_that_another_library_has_replaced(python):
    _, _, err = python(REPLACING + "replace(np.tan)", *RUN, "--report", "program.py")
    assert re.findall(r"(\w+), whose hook another library has replaced", err) == ["tan"]


@pytest.mark.parametrize("start", ["tc.accelerate()", "tc.load_ipython_extension(None)"])
def test_new_workers_are_accelerated_without_run_too(python, require, start):
    require("joblib")
    source = f"""
import joblib, tensorcore as tc
{start}
print(joblib.Parallel(2)([joblib.delayed(is_on)()]))
"""
    assert python(source, "program.py") == (0, "[True]\n", "")


@pytest.mark.parametrize("path", ["", "mine"])
def test_children_inherit_acceleration_and_strictness_only_while_they_last(python, path):
    source = """
import os, subprocess, sys, tensorcore as tc
def child(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True).returncode
if not os.environ["PYTHONPATH"]:
    del os.environ["PYTHONPATH"]
before, refused = dict(os.environ), "import numpy; numpy.interp(1, [0], [2])"
with tc.accelerate():
    with tc.accelerate(strict=True):
        print(child(refused))
    print(child(refused))
print(dict(os.environ) == before)
"""
    assert python(source, "program.py", PYTHONPATH=path) == (0, "1\n0\nTrue\n", "")


@pytest.mark.parametrize("starter", [pytest.param("forkserver", marks=pytest.mark.posix), "joblib"])
def test_workers_follow_the_switch_although_their_starter_is_older(python, require, starter):
    source = f"""
import multiprocessing, numpy as np, tensorcore as tc
def state():
    try:
        np.interp(1, [0], [2])
    except RuntimeError:
        return "strict"
    return is_on()
def ask():
    if "{starter}" == "joblib":
        import joblib
        return print(*joblib.Parallel(2)([joblib.delayed(state)()]))
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        print(pool.apply(state))
if __name__ == "__main__":
    ask()
    with tc.accelerate():
        with tc.accelerate(strict=True):
            ask()
        ask()
    ask()
"""
    require("joblib" if starter == "joblib" else "multiprocessing")
    assert python(source, "program.py")[:2] == (0, "False\nstrict\nTrue\nFalse\n")


def test_joblib_keeps_its_workers_if_the_switch_is_back_where_it_was(python, require):
    require("joblib")
    source = """
import joblib, multiprocessing, tensorcore as tc
def workers():
    joblib.Parallel(2)([joblib.delayed(int)()])
    return {child.pid for child in multiprocessing.active_children()}
before = workers()
with tc.accelerate():
    pass
print(len(before), workers() == before)
"""
    assert python(source, "program.py") == (0, "2 True\n", "")


@pytest.mark.parametrize("options", [[], ["--report", "--strict", "--"]])
def test_files_that_are_named_like_standard_modules_run_only_if_the_program_imports_them(python, tmp_path, options):
    for name in ("copy", "random", "string", "decimal", "json", "bisect", "dataclasses", "cmath", "fractions"):
        (tmp_path / f"{name}.py").write_text("print('ran', __name__)\nmine = True")
    source = """
import fractions
import numpy as np
x = np.ones(9)
for i in range(1_500_000):
    x[1] = 0.5 * x[1] + i % 7
print(np.linalg.eigh(np.eye(2))[0], np.einsum("i,i", x[2:], x[2:]), is_on())
import fractions, random
print(fractions.mine, random.mine)
"""
    status, output, errors = python(source, *RUN, *options, "program.py")
    assert (status, output) == (0, "ran fractions\n[1. 1.] 7.0 True\nran random\nTrue True\n")
    assert "Error" not in errors


def test_garbage_from_before_numpy_is_collected_as_soon_as_ever(python):
    source = """
import weakref
class Node: pass
node = Node()
node.next, seen = node, weakref.ref(node)
del node
print(is_on(), seen())
"""
    assert python(source, *RUN, "program.py")[1] == "True None\n"


def test_compare_does_not_run_a_file_that_is_named_like_a_standard_module(python, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit(7)")
    assert python("print(is_on())", "-m", "tensorcore", "compare", "program.py")[0] == 0
