"""The client of `.ci/check-hosts`. It runs on the scheduler's host, and its argument is a folder that all hosts see."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import tensorcore as tc

# Dask gives up on a silent peer after 30 seconds, and may then try another connection to it.
MOST_SECONDS = 150


def answers(s, b):
    return [tc.matmul(s, b), tc.sum(s, axis=0), tc.cov(s, rowvar=False)]


def assert_same_bits(results, wanted):
    assert [result.read().tobytes() for result in results] == [x.tobytes() for x in wanted]


def main(folder):
    import distributed

    rng = np.random.default_rng(0)
    x, b = rng.standard_normal((30_001, 200), np.float32), rng.standard_normal((200, 90), np.float32)
    wanted = answers(x, b)
    np.save(folder / "x.npy", x)
    with distributed.Client("tcp://10.0.0.1:8786", timeout=60) as client, tc.DaskPool(client) as pool:
        client.wait_for_workers(2, timeout=60)
        kernels = client.run(lambda: tc.get_backend().info)
        print(*kernels.items(), sep="\n")
        assert len(set(kernels.values())) == 2
        sent, mapped = tc.shard(x, pool), tc.shard(folder / "x.npy", pool)
        for s in (sent, mapped):
            assert_same_bits(answers(s, b), wanted)
        print("A product, a sum and cov have the local bits.")

        def long_sum(s):
            for _ in range(60):
                s = tc.tanh(s)
            return tc.sum(s, axis=0)

        local, results = long_sum(x), {"a mapped file": long_sum(mapped), "a local array": long_sum(sent)}
        subprocess.run(["ip", "link", "set", "port3", "down"], check=True)
        start = time.monotonic()
        assert not any(result.is_ready for result in results.values()), "the calls ended before the link was cut"
        for source, result in results.items():
            try:
                assert_same_bits([result], [local])
                outcome = "the local bits"
            except tc.WorkerLostError:
                assert source == "a local array", "Dask can read a file again"
                outcome = "WorkerLostError"
            print(f"With a link cut, the shards of {source} gave {outcome} after {time.monotonic() - start:.0f} s.")
        assert time.monotonic() - start < MOST_SECONDS
        assert_same_bits(answers(tc.shard(x, pool), b), wanted)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
