"""A fused function travels wherever the plain function would."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import tensorcore as tc

SCRIPT = """
import pickle, sys
import numpy as np, tensorcore as tc
rate = 2.0

@tc.fuse
def power(x, n=2):
    return x if n == 0 else x * power(x, n - 1)

@tc.fuse
def scaled(x):
    return power(x) * rate

class Holder:
    @staticmethod
    @tc.fuse
    def negated(x):
        return -x

x = np.array([1.0, 2.0])
if __name__ == "__main__":
"""


@pytest.fixture
def run_script(tmp_path):
    def run(*lines):
        (tmp_path / "script.py").write_text(SCRIPT + "".join(f"    {line}\n" for line in lines))
        done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def test_cloudpickle_takes_a_scripts_function_to_another_process(require, run_script):
    require("cloudpickle")
    sent = run_script("import cloudpickle", "print(cloudpickle.dumps((scaled, power, Holder.negated)).hex())")
    scaled, power, negated = pickle.loads(bytes.fromhex(sent))
    assert [f([1.0, 2.0]).tolist() for f in (scaled, power, negated)] == [[2, 16], [1, 8], [-1, -2]]
    assert (repr(scaled), scaled.__name__) == ("<fused scaled>", "scaled")
    assert pickle.loads(require("cloudpickle").dumps(scaled))(2.0) == 16


def test_joblibs_workers_run_a_scripts_function_with_its_present_numbers(require, run_script):
    require("joblib")
    call = "print(joblib.Parallel(2)(joblib.delayed(scaled)(x) for _ in range(2))[1])"
    assert run_script("import joblib", call, "rate = 3.0", call).splitlines() == ["[ 2. 16.]", "[ 3. 24.]"]


def test_dasks_workers_run_a_scripts_function(require, run_script):
    require("distributed")
    # A spawned worker imports the script, so the function is one that the import does not define.
    printed = run_script(
        "import distributed",
        "@tc.fuse",
        "def late(x): return scaled(x) + 1",
        "with distributed.Client(n_workers=1, threads_per_worker=1, host='127.0.0.1', dashboard_address=None) as c:",
        "    print(c.submit(late, x).result())",
    )
    assert printed == "[ 3. 17.]"


def test_plain_pickle_finds_the_same_function_by_name(run_script):
    printed = run_script(
        "import multiprocessing",
        "for f in (scaled, Holder.negated):",
        "    assert all(pickle.loads(pickle.dumps(f, protocol)) is f for protocol in range(6))",
        "with multiprocessing.get_context('spawn').Pool(1) as pool: print(pool.apply(scaled, (x,)))",
    )
    assert printed == "[ 2. 16.]"


def test_pickles_of_the_release_open(run_script):
    by_name = b"\x80\x04\x95\x17\x00\x00\x00\x00\x00\x00\x00\x8c\x08__main__\x94\x8c\x06scaled\x94\x93\x94."
    assert run_script(f"print(pickle.loads({by_name!r}) is scaled)") == "True"
    of_abs = b"ctensorcore\nfuse\np0\n(c__builtin__\nabs\np1\ntp2\nRp3\n."
    assert pickle.loads(of_abs)(np.array([-1.0])).tolist() == [1]


def test_a_copy_computes_the_same():
    assert copy.deepcopy(tc.fuse(lambda x: x + 1))(1.0) == 2
