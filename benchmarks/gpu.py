"""Time the CUDA backend beside cuBLAS, a copy on the device, and eager PyTorch. It needs a CUDA build of PyTorch.

A missed target is printed. A wrong answer stops the run.
"""

import argparse
import functools
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

import tensorcore as tc

ROUNDS, CALLS = 7, 10
# On matrices of this side, a call takes as long as the host needs to queue it.
SMALL_SIDE, SMALL_CALLS = 32, 500


class Case(NamedTuple):
    """`target` is the least ratio of our rate to the peer's. Work is in operations or bytes, to suit `unit`."""

    name: str
    ours: Callable[[], Any]
    peer_name: str
    peer: Callable[[], Any]
    reference: Callable[[], Any]
    tolerance: float
    unit: str
    work: int
    peer_work: int
    target: float


def matmul_cases(torch: Any, device: str, sides: list[int]) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    # We accumulate in float32 throughout, so the peer must too.
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_tf32 = False

    def case(dtype: np.dtype, side: int) -> Case:
        values = rng.standard_normal((2, side, side), np.float32)
        a, b = (tc.asarray(x.astype(dtype), device="cuda") for x in values)
        p, q = (torch.from_numpy(x).to(device, getattr(torch, dtype.name)) for x in values)
        return Case(
            name=f"matmul {dtype.name} {side}³",
            ours=lambda: tc.matmul(a, b),
            peer_name="cuBLAS",
            peer=lambda: p @ q,
            reference=lambda: p.double() @ q.double(),
            tolerance=max(float(ml_dtypes.finfo(dtype).eps), 1e-5),
            unit="TFLOP/s",
            work=2 * side**3,
            peer_work=2 * side**3,
            target=0.9,
        )

    return (case(np.dtype(dtype), side) for dtype in (np.float16, ml_dtypes.bfloat16, np.float32) for side in sides)


def distance(a: Any, b: Any, c: Any) -> Any:
    return ((a - b) ** 2 * c).sum()


def streaming_cases(torch: Any, device: str, size: int) -> Iterator[Case]:
    """Each array has `size` bytes of float32. A rate counts every array that is read or written, once."""
    values = np.random.default_rng(1).random((3, size // 4), np.float32)
    a, b, c = (tc.asarray(x, device="cuda") for x in values)
    p, q, r = (torch.from_numpy(x).to(device) for x in values)
    out, copied, fused = a.copy(), torch.empty_like(p), tc.fuse(distance)
    for name, arrays, ours, reference in [
        ("add", 3, lambda: tc.add(a, b, out=out), lambda: p + q),
        ("scale", 2, lambda: tc.scale(a, 1.5, out=out), lambda: p * 1.5),
        ("sum", 1, lambda: tc.sum(a), lambda: p.double().sum()),
        ("dot", 2, lambda: tc.dot(a, b), lambda: p.double() @ q.double()),
    ]:
        yield Case(name, ours, "Copy", lambda: copied.copy_(p), reference, 1e-5, "TB/s", arrays * size, 2 * size, 0.85)
    yield Case(
        name="`((a - b) ** 2 * c).sum()`, fused",
        ours=lambda: fused(a, b, c),
        peer_name="Eager PyTorch",
        peer=lambda: distance(p, q, r),
        reference=lambda: distance(p.double(), q.double(), r.double()),
        tolerance=1e-5,
        unit="TB/s",
        work=3 * size,
        peer_work=3 * size,
        target=2.5,
    )


def check(name: str, ours: Any, reference: Any, tolerance: float) -> None:
    found, wanted = np.asarray(ours.read(), np.float64), reference.double().cpu().numpy()
    error = np.linalg.norm(found - wanted) / np.linalg.norm(wanted)
    if not error <= tolerance:
        sys.exit(f"{name}: wrong answer, with a relative error of {error:.3g}")


def seconds(torch: Any, call: Callable[[], Any], calls: int) -> float:
    """Both libraries work on CUDA's default stream, so the same events time either."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()  # The device is busy with this one while the host queues the rest.
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 1e3 / calls


def race(torch: Any, ours: Callable[[], Any], peer: Callable[[], Any], calls: int) -> list[float]:
    """Each one's median time. Taking turns, the two meet the same clocks and temperature."""
    rounds = [(seconds(torch, ours, calls), seconds(torch, peer, calls)) for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def report_small(torch: Any, device: str) -> None:
    values = np.random.default_rng(2).random((3, SMALL_SIDE, SMALL_SIDE), np.float32)
    ours, theirs = [tc.asarray(x, device="cuda") for x in values], [torch.from_numpy(x).to(device) for x in values]
    print(f"| On float32 matrices of side {SMALL_SIDE} | tensorcore, µs | PyTorch, µs |\n" + "|---" * 3 + "|")
    for name, function, is_fused in [
        ("`a + b`", lambda a, b, c: a + b, False),
        ("`a * 1.5`", lambda a, b, c: a * 1.5, False),
        ("`a.sum()`", lambda a, b, c: a.sum(), False),
        ("`a @ b`", lambda a, b, c: a @ b, False),
        ("`((a - b) ** 2 * c).sum()`, fused", distance, True),
    ]:
        call = functools.partial(tc.fuse(function) if is_fused else function, *ours)
        check(name, call(), function(*(x.double() for x in theirs)), 1e-5)
        our_time, peer_time = race(torch, call, functools.partial(function, *theirs), SMALL_CALLS)
        print(f"| {name} | {our_time * 1e6:.1f} | {peer_time * 1e6:.1f} |", flush=True)


def report(torch: Any, device: str, sides: list[int], size: int) -> None:
    print("| Operation | tensorcore | Peer | Peer's rate | Ratio | Target | Met |\n" + "|---" * 7 + "|")
    for cases in (matmul_cases(torch, device, sides), streaming_cases(torch, device, size)):
        for case in cases:
            check(case.name, case.ours(), case.reference(), case.tolerance)
            our_time, peer_time = race(torch, case.ours, case.peer, CALLS)
            ours, theirs = case.work / our_time / 1e12, case.peer_work / peer_time / 1e12
            cells = case.name, f"{ours:.3g} {case.unit}", case.peer_name, f"{theirs:.3g} {case.unit}"
            verdict = f"{ours / theirs:.2f}", str(case.target), "yes" if ours / theirs >= case.target else "no"
            print("|", " | ".join((*cells, *verdict)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[4096, 8192], help="of the square matrices")
    parser.add_argument("--bytes", type=int, default=2**30, help="of each array in the other operations")
    options = parser.parse_args()
    backend = next(backend for backend in tc.list_backends() if backend.name == "cuda")
    if not backend.available:
        sys.exit(f"There is no GPU to time: {backend.info}")
    import torch  # It is slow to load, and a machine without a GPU need not have it.

    if not torch.cuda.is_available():
        sys.exit(f"PyTorch {torch.__version__} cannot use the GPU; install a build for CUDA")
    print(f"{torch.cuda.get_device_name()}; tensorcore {tc.__version__}, PyTorch {torch.__version__}\n")
    report_small(torch, "cuda")
    print()
    report(torch, "cuda", options.sides, options.bytes)


if __name__ == "__main__":
    main()
