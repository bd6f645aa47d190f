"""Each kernel cuts a large call so that 16 threads get like shares. The trace shows the cuts, so nothing is timed."""

import os
import re
import subprocess
import sys

import pytest

from tensorcore import _kernels

pytestmark = pytest.mark.skipif(not _kernels.openmp_version(), reason="built without OpenMP")

THREADS = 16
PRELUDE = """
import sys, numpy as np, tensorcore as tc
def x(*shape, dtype="f4"):
    return np.ones(shape, dtype)
"""
CALLS = [
    "tc.add(x(20_000_000), 1)",
    "tc.add(x(3000, 3000), x(3000, 3000).T)",
    "tc.add(x(4_000_000, 3), x(3))",
    "tc.add(x(17, 1_000_000), x(17, 1))",
    "tc.exp(x(5_000_000))",
    "tc.sum(x(17_000_000))",
    "tc.sum(x(17, 1_000_000), 1)",
    "tc.sum(x(17, 1_000_000), 0)",
    "tc.sum(x(5000, 4100), 0)",
    "tc.sum(x(4100, 4100), 1)",
    "tc.sum(x(6_000_000, 3), 0)",
    "tc.max(x(1_500_000, 13), 1)",
    "tc.argmax(x(17_000_000))",
    "tc.var(x(17_000_000))",
    "tc.dot(x(9_000_000), x(9_000_000))",
    "tc.matmul(x(4100, 4100), x(4100))",
    "tc.matmul(x(3000), x(3000, 6000))",
    "tc.matmul(x(300), x(300, 60_000))",
    "tc.matmul(x(150_000, 120), x(120))",
    "tc.matmul(x(1100, 1100), x(1100, 1100))",
    "tc.matmul(x(700, 700, dtype='f8'), x(700, 700, dtype='f8'))",
    "tc.matmul(x(1500, 1500, dtype='i1'), x(1500, 1500, dtype='i1'), dtype='i4')",
    "tc.matmul(x(1, 4100), x(4100, 4100).T)",
    "tc.matmul(x(8, 4100), x(4100, 4100))",
    "tc.matmul(x(2, 4100), tc.pack(x(4100, 4100)))",
    "tc.matmul(x(32, 500_000), x(500_000, 32))",
    "tc.matmul(x(4_000_000, 3), x(3, 3))",
    "tc.matmul(x(1_000_000, 3, 3), x(1_000_000, 3, 3))",
    "tc.matmul(x(17, 300, 300), x(17, 300, 300))",
    "tc.matmul((a := x(2000, 1200)).T, a)",
    "tc.einsum('ij,ij->i', x(10_000, 1000), x(10_000, 1000))",
    "tc.convolve(x(2_000_000), x(100))",
    "tc.topk(x(17, 1_000_000), 5)",
    "tc.linalg.inv(x(100_000, 4, 4) + np.eye(4))",
]


@pytest.fixture(scope="module")
def traces():
    script = PRELUDE + "".join(f"print('next', file=sys.stderr, flush=True)\n{call}\n" for call in CALLS)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("TENSORCORE_", "OMP_"))}
    variables = kept | {"TENSORCORE_TRACE": "1", "TENSORCORE_NUM_THREADS": str(THREADS)}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return dict(zip(CALLS, done.stderr.split("next\n")[1:], strict=True))


@pytest.mark.parametrize("call", CALLS)
def test_a_large_call_keeps_16_threads_busy(traces, call):
    tasks, threads = map(int, re.findall(r"team: (\d+) tasks for (\d+) threads", traces[call])[0])
    turns = -(-tasks // threads)
    assert threads == THREADS
    assert tasks / (turns * threads) >= 0.8
