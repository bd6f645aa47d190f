"""Other libraries' results have the same bits on another machine, and the report says what is held."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.accelerator import libraries
from tensorcore.cli.compare import older_machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the bundled OpenBLAS")
CALLS = Path(__file__).parent.parent / "library_calls.py"


def digests(when, threads, is_older):
    inherited = {name: x for name, x in os.environ.items() if not name.startswith(("OPENBLAS_", "TENSORCORE_"))}
    counts = {f"{library}_NUM_THREADS": str(threads) for library in ("TENSORCORE", "OMP", "OPENBLAS", "MKL")}
    environment = inherited | (older_machine() if is_older else {}) | counts | {"OMP_WAIT_POLICY": "passive"}
    done = subprocess.run([sys.executable, CALLS, when], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_call_has_one_digest_on_any_kernels_and_threads(require):
    for package in ("scipy", "sklearn", "statsmodels", "pandas"):
        require(package)
    here, there = digests("never", 2, False), digests("never", 1, True)
    assert len(here) >= 60
    # On Arm, the older machine has fewer ways to differ.
    assert sum(here[name] != there[name] for name in here) > (30 if platform.machine() == "x86_64" else 5)
    expected = digests("before", 2, False)
    for machine in [
        ("after", 1, True),
        ("after", 5, False),
        ("before", 5, True),
        ("after", 2, True),
        ("before", 1, False),
    ]:
        assert digests(*machine) == expected, machine


def test_the_bundle_loads_only_when_needed_and_for_us_alone(run_python, require):
    require("scipy")
    script = """
        import os, threadpoolctl
        def is_loaded():
            return "libtensorcore_la" in open("/proc/self/maps").read()
        tc.accelerate(strict=True)
        np.linalg.svd(np.eye(3) @ np.eye(3))
        print(is_loaded())
        np.linalg.eigvals(np.eye(3))
        print(is_loaded(), os.popen("echo $OPENBLAS_CORETYPE").read().strip())
        import scipy.linalg
        print(any("tensorcore" in x["filepath"] for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas"))
    """
    core = "Nehalem" if platform.machine() == "x86_64" else "CORTEXA53"
    assert run_python(script, OPENBLAS_CORETYPE=core).split() == ["False", "True", core, "False"]


def test_scipy_has_its_own_bits_again_afterwards(require):
    linalg = require("scipy.linalg")
    a = np.random.default_rng(0).random((200, 200))
    before = linalg.inv(a)
    with tc.accelerate(libraries=False):
        assert (linalg.inv(a) == before).all()
    with tc.accelerate():
        assert (linalg.inv(a) != before).any()
    assert (linalg.inv(a) == before).all()


def test_a_limit_on_blas_threads_reaches_our_routines(run_python, require):
    require("scipy")
    script = """
        import os, scipy.linalg, threadpoolctl
        tc.accelerate()
        before = len(os.listdir("/proc/self/task"))
        with threadpoolctl.threadpool_limits(1):
            scipy.linalg.lu_factor(np.eye(1500))
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run_python(script) == "0"


@pytest.mark.parametrize(
    ("contents", "reason"),
    [(None, "this build lacks"), (b"no library", "cannot be loaded"), ("spoilt", "known answer")],
)
def test_without_a_sound_bundle_all_still_works_and_says_so(run_python, require, tmp_path, contents, reason):
    require("scipy")
    if contents == "spoilt":  # It then takes as many threads as it likes.
        contents = Path(libraries._BUNDLE).read_bytes().replace(b"OPENBLAS_NUM_THREADS\0", b"OPENBLAS_NUM_THREADZ\0")
        contents = contents.replace(b"OPENBLAS_CORETYPE\0", b"OPENBLAS_CORETYPZ\0")
    if contents:
        (tmp_path / "bundle.so").write_bytes(contents)
    script = f"""
        import scipy.linalg, pytest
        from tensorcore.accelerator import libraries
        from tensorcore.cli import info
        libraries._BUNDLE = {str(tmp_path / "bundle.so")!r}
        a = np.random.default_rng(0).random((90, 90))
        before = scipy.linalg.inv(a), np.linalg.eigvals(a)
        tc.accelerate()
        assert (scipy.linalg.inv(a) == before[0]).all() and np.allclose(np.linalg.eigvals(a), before[1])
        with tc.accelerate(strict=True), pytest.raises(RuntimeError, match="eigvals"):
            np.linalg.eigvals(a)
        info.run()
        print(libraries.findings()[1])
    """
    other_core = "Nehalem" if platform.machine() == "x86_64" else "CORTEXA57"
    assert run_python(script, OPENBLAS_CORETYPZ=other_core).count(reason) == 2


def test_scikit_learn_is_held_only_while_asked(require):
    kmeans = require("sklearn.cluster._kmeans")
    original = kmeans._openmp_effective_n_threads
    with tc.accelerate(libraries=False):
        assert kmeans._openmp_effective_n_threads is original
        assert "scikit-learn's k-means" in libraries.findings()[1]
    with tc.accelerate():
        assert kmeans._openmp_effective_n_threads() == 1
        assert "scikit-learn's k-means, on one thread" in libraries.findings()[0]
    assert kmeans._openmp_effective_n_threads is original


@pytest.mark.parametrize(("imports", "untested"), [("scipy.stats", None), ("numba", "numba")])
def test_the_report_names_the_compiled_packages_that_we_do_not_test(require, imports, untested):
    require(imports)
    command = [sys.executable, "-m", "tensorcore", "run", "--report", "-c", f"import {imports}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "  held: BLAS and LAPACK" in report
    lines = [line for line in report.splitlines() if "not tested" in line]
    assert untested in lines[0] if untested else not any("scipy" in line or " _" in line for line in lines)


def test_a_forest_adds_its_trees_in_order_on_any_number_of_threads(accelerated):
    ensemble = pytest.importorskip("sklearn.ensemble")
    x = np.random.default_rng(0).random((3000, 4))
    forest = ensemble.RandomForestRegressor(24, max_depth=5, random_state=0).fit(x[:300], x[:300].sum(1))
    alone = forest.predict(x).tobytes()
    assert {forest.set_params(n_jobs=5).predict(x).tobytes() for _ in range(8)} == {alone}
    forest.estimators_[3].tree_ = None
    with pytest.raises(AttributeError):
        forest.predict(x)
