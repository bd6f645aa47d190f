"""Time what a Tensor adds to the same call on arrays. The target is at most 2 microseconds."""

import timeit

import numpy as np

import tensorcore as tc

CALLS = {
    "a + b": "tc.add(a, b)",
    "2.0 * a": "tc.multiply(2.0, a)",
    "-a": "tc.negative(a)",
    "a @ b": "tc.matmul(a, b)",
    "a @ b.T": "tc.matmul(a, b.T)",
    "a.sum()": "tc.sum(a)",
    "a.max(axis=0)": "tc.max(a, axis=0)",
    "tc.add(a, b)": "tc.add(a, b)",
    "tc.add(a, b, out=c)": "tc.add(a, b, out=c)",
    "tc.sum(a, axis=1)": "tc.sum(a, axis=1)",
    "np.add(a, b)": "tc.add(a, b)",
    "np.sum(a)": "tc.sum(a)",
}


def microseconds(call: str, operands: dict[str, object]) -> float:
    return min(timeit.repeat(call, globals={"tc": tc, "np": np, **operands}, number=10_000, repeat=9)) * 100


def main() -> None:
    arrays = {name: np.ones((4, 4)) for name in "abc"}
    tensors = {name: tc.asarray(array) for name, array in arrays.items()}
    print("| On 4 x 4 tensors | Microseconds more than on arrays |\n|---|---|")
    for on_tensors, on_arrays in CALLS.items():
        print(f"| `{on_tensors}` | {microseconds(on_tensors, tensors) - microseconds(on_arrays, arrays):.2f} |")


if __name__ == "__main__":
    main()
