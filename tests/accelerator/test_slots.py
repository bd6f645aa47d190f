"""While accelerated, compiled code that imports the C library's functions gets ours."""

import ctypes
import math
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="the C library cannot be replaced on macOS")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="builds libraries for Linux")
X = np.random.default_rng(0).uniform(0.1, 5, 20_000)


def tangents():
    """Ours and the C library's differ in the last bit of many."""
    return np.array([math.tanh(x) for x in X[:2000].tolist()])


def is_held():
    return tangents().tobytes() == tc.tanh(X[:2000]).tobytes()


def test_math_and_scalars_have_the_bits_of_arrays():
    single = X.astype("f4")
    with tc.accelerate():
        for name in ("exp", "log", "log10", "sin", "cos", "tan", "atan", "sinh", "asinh", "expm1", "log1p", "erf"):
            ours = getattr(tc, "arc" + name[1:] if name[0] == "a" else name)
            assert_same_bits(np.array(list(map(getattr(math, name), X.tolist()))), ours(X))
        for exponent in (1.7, 2, 3, 4, -2, 0.5, 7):
            assert_same_bits(np.array([x**exponent for x in X.tolist()]), tc.power(X, exponent))
            assert_same_bits(np.array([x**exponent for x in X]), tc.power(X, exponent))
            assert_same_bits(np.array([x**exponent for x in single]), tc.power(single, exponent))
        assert [10.0**n for n in range(-323, 309)] == [float(f"1e{n}") for n in range(-323, 309)]


def test_errors_and_warnings_are_as_before():
    with tc.accelerate():
        with pytest.raises(OverflowError):
            math.exp(1000)
        with pytest.raises(OverflowError):
            pow(10.5, 400)
        with pytest.raises(ValueError, match=r"domain error|expected"):
            math.acos(2)
        with pytest.warns(RuntimeWarning, match="overflow"):
            np.float64(10.5) ** 400
        with pytest.warns(RuntimeWarning, match="invalid"):
            np.float32(-1) ** 0.3
        assert math.exp(-1000) == 0


def test_the_c_library_comes_back_when_the_last_who_asked_leaves():
    before = tangents()
    assert not is_held()
    with tc.accelerate(libraries=False):
        assert not is_held()
        with tc.accelerate():
            with tc.accelerate(libraries=False):
                assert is_held()
            assert is_held()
        assert_same_bits(tangents(), before)
    assert_same_bits(tangents(), before)


def test_random_draws_use_our_functions():
    with tc.accelerate():
        normal, drawn = np.random.default_rng(1).normal(size=50_000), np.random.default_rng(1).lognormal(size=50_000)
    assert_same_bits(drawn, tc.exp(normal))


@pytest.mark.parametrize("is_early", [True, False])
def test_a_module_is_held_whenever_it_was_loaded(run_python, is_early):
    script = f"""
        x = np.random.default_rng(0).uniform(0.1, 5, 2000)
        def differences():
            import cmath
            return int((np.array([cmath.sinh(v).real for v in x.tolist()]) != tc.sinh(x)).sum())
        if {is_early}:
            differences()
        with tc.accelerate():
            print(differences())
        print(differences() > 0)
    """
    assert run_python(script).split() == ["0", "True"]


SOURCE = """
#include <math.h>
double called(double x) { return tanh(x); }
double (*const constant)(double) = tanh, (*variable)(double) = tanh, (*changed)(double) = tanh;
double by_constant(double x) { return (*(double (*const volatile*)(double))&constant)(x); }
double by_variable(double x) { return variable(x); }
static double negated(double x) { return -x; }
void change(void) { changed = negated; }
double by_changed(double x) { return changed(x); }
"""


def build(folder, name, *options):
    (folder / "library.c").write_text(SOURCE)
    path = folder / f"{name}.so"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-fno-builtin", *options, folder / "library.c", "-lm", "-o", path], check=True
    )
    return str(path)


def values_of(library, name):
    function = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)((name, library))
    return np.array(list(map(function, X[:2000].tolist())))


def protections(path):
    with open("/proc/self/maps", encoding="utf-8") as maps:
        return [line.split()[:2] for line in maps if path in line]


@on_linux
@pytest.mark.parametrize("options", ["-Wl,-z,lazy,-z,norelro", "-Wl,-z,now,-z,relro", "-fno-plt -Wl,-z,now,-z,relro"])
def test_every_kind_of_slot_is_changed_and_restored(tmp_path, options):
    path = build(tmp_path, "library", *options.split())
    library, names, plain = ctypes.CDLL(path), ("called", "by_constant", "by_variable"), tangents()
    library.change()
    before = protections(path)
    with tc.accelerate():
        for name in names:
            assert_same_bits(values_of(library, name), tc.tanh(X[:2000]))
        assert_same_bits(values_of(library, "by_changed"), -X[:2000])
        assert protections(path) == before
    for name in names:
        assert_same_bits(values_of(library, name), plain)


@on_linux
def test_switching_is_safe_while_other_threads_compute_load_and_unload(tmp_path):
    paths = [build(tmp_path, "first", "-Wl,-z,now,-z,relro"), str(tmp_path / "second.so")]
    shutil.copy(*paths)
    system, done, wrong = ctypes.CDLL(None), threading.Event(), []
    system.dlopen.restype = system.dlsym.restype = ctypes.c_void_p

    def churn(path, mode):
        while not done.is_set():
            handle = ctypes.c_void_p(system.dlopen(path.encode(), mode))
            called = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(system.dlsym(handle, b"called"))
            if abs(called(1.0) - 0.7615941559557649) > 1e-15:
                wrong.append(path)
            system.dlclose(handle)

    threads = [threading.Thread(target=churn, args=pair) for pair in zip(paths, (2, 1), strict=True)]
    for thread in threads:
        thread.start()
    try:
        with tc.accelerate(libraries=False):
            for _ in range(100):
                with tc.accelerate():
                    assert is_held()
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert not wrong


@pytest.mark.posix
def test_a_forked_child_is_held_and_can_import_and_leave(run_python):
    script = """
        x = np.random.default_rng(0).uniform(0.1, 5, 2000)
        def is_held():
            import cmath
            return [cmath.sinh(v).real for v in x.tolist()] == tc.sinh(x).tolist()
        with tc.accelerate():
            child = os.fork()
            inside = is_held()
        if child == 0:
            os._exit(not inside or is_held())
        print(os.waitpid(child, 0)[1])
    """
    assert run_python(script, "import os, numpy as np, tensorcore as tc") == "0"


@on_linux
def test_a_module_that_cannot_load_gives_pythons_own_error(tmp_path, monkeypatch):
    (tmp_path / "broken_extension.so").write_bytes(b"not a library" * 100)
    monkeypatch.syspath_prepend(tmp_path)
    with tc.accelerate(), pytest.raises(ImportError, match="invalid ELF header"):
        __import__("broken_extension")


@pytest.mark.parametrize(
    ("options", "line"), [([], "  held: the C library's"), (["--no-libraries"], "turned that off")]
)
def test_run_holds_a_program_and_its_workers_and_reports_it(tmp_path, options, line):
    (tmp_path / "program.py").write_text(
        "import math, subprocess, sys, numpy as np\n"
        "x = np.linspace(0.1, 5, 2000)\n"
        "print([math.tanh(v) for v in x.tolist()] == np.tanh(x).tolist(), flush=True)\n"
        "if not sys.argv[1:]:\n"
        "    subprocess.run([sys.executable, __file__, 'worker'])\n"
    )
    command = [sys.executable, "-m", "tensorcore", "run", "--report", *options, tmp_path / "program.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(not options)] * 2
    assert line in done.stderr
