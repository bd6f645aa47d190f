"""A list, a memmap or a subclass gets the bits of the array that it holds, in NumPy's classes and layouts."""

import numpy as np
import pytest
from accelerator.observing import Subclass, check_all
from arrays import assert_same_bits, draw

import tensorcore as tc

V = draw("f8", 70, 1)
STATISTICS = ["sum", "prod", "mean", "var", "std", "nansum", "nanmean", "nanvar", "nanstd", "nanmax"]
CALLS = {
    **{name: getattr(np, name) for name in (*STATISTICS, "cov", "corrcoef")},
    **{f"{name} of columns": lambda x, name=name: getattr(np, name)(x, 0) for name in STATISTICS},
    **{f"method {name}": lambda x, name=name: getattr(np.asanyarray(x), name)(1) for name in ("mean", "var", "std")},
    "std by keyword": lambda x: np.std(a=x, axis=np.int64(-1), ddof=1, keepdims=True),
    "average": np.average,
    "norm": np.linalg.norm,
    "norm of rows": lambda x: np.linalg.norm(x, axis=1),
    "norm of order 3": lambda x: np.linalg.norm(x[0], 3),
    "norm of order 1": lambda x: np.linalg.norm(x, 1),
    "vector_norm": np.linalg.vector_norm,
    "tensordot": lambda x: np.tensordot(x, x),
    "tensordot with a vector": lambda x: np.tensordot(x, V, 1),
    "dot": lambda x: np.dot(x, V),
    "inner": lambda x: np.inner(x, x),
    "vdot": lambda x: np.vdot(x, x),
    "vecdot": lambda x: np.vecdot(x, x),
    "matmul": lambda x: np.matmul(x, V),
    "matmul by a vector": lambda x: np.matmul(V[:40], x),
    "einsum": lambda x: np.einsum("ij,ij,j->i", x, x, V),
    "einsum optimized": lambda x: np.einsum("ij,kj,kl->il", x, x, x, optimize=True),
    "einsum greedy": lambda x: np.einsum("ij,ij->", x, x, optimize="greedy")[()],
    "convolve": lambda x: np.convolve(x[0], x[1]),
}  # fmt: skip


def values(dtype):
    return (1 + draw("c16" if dtype[0] == "c" else "f8", (40, 70)) / 64).astype(dtype)


@pytest.fixture(params=["memmap", "subclass", "list", "swapped"])
def contain(request, tmp_path):
    def memmap(x):
        np.save(tmp_path / f"{x.dtype}.npy", x)
        return np.load(tmp_path / f"{x.dtype}.npy", mmap_mode="r")

    return {
        "memmap": memmap,
        "subclass": lambda x: x.view(Subclass),
        "list": lambda x: [list(row) for row in x],
        "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    }[request.param]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16"])
def test_it_has_the_bits_of_the_array(accelerated, contain, dtype):
    x = values(dtype)
    held = contain(x)
    differing = [name for name, call in CALLS.items() if np.asarray(call(held)).tolist() != call(x).tolist()]
    assert differing == []


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_it_has_the_classes_and_layouts_of_numpy(contain, dtype):
    held = contain(values(dtype))
    check_all({name: lambda call=call: call(held) for name, call in CALLS.items() if name != "corrcoef"}, ulp=1e5)


def test_a_subclass_that_changes_the_arithmetic_keeps_its_own():
    x = np.ma.masked_greater(values("f8"), 1)
    check_all(
        {name: lambda name=name: CALLS[name](x) for name in ("mean", "var", "nanmean", "nanstd", "nanmax")}, ulp=100
    )


@pytest.mark.parametrize("dtype", ["f2", "c8"])
@pytest.mark.parametrize("name", ["mean", "var", "nanmean"])
def test_a_statistic_has_one_set_of_bits_with_out_and_in_any_layout(accelerated, name, dtype):
    x = np.asfortranarray(values(dtype).reshape(40, 7, 10))
    want = getattr(tc, name)(x, 0)
    assert_same_bits(getattr(np, name)(x, 0), want)
    assert_same_bits(getattr(np, name)(x, 0, out=np.empty_like(want)), want)


@pytest.mark.parametrize("subscripts", ["ij,kj,kl->il", "ij,ij,ik->k", "ij,ij,ij->"])
def test_an_optimized_einsum_has_one_set_of_bits_with_out(accelerated, subscripts):
    operands = [values("f8")] * 3
    want = np.asarray(np.einsum(subscripts, *operands, optimize=True))
    assert_same_bits(np.einsum(subscripts, *operands, optimize=True, out=np.empty_like(want)), want)


@pytest.mark.parametrize("name", ["dot", "inner", "matmul", "vdot", "convolve"])
def test_long_long_meets_floats_on_our_kernels(accelerated, name):
    counts, weights = np.arange(5000, dtype=np.longlong), draw("f8", 5000)
    assert_same_bits(getattr(np, name)(counts, weights), getattr(tc, name)(counts.astype("f8"), weights))


@pytest.mark.parametrize("dtype", ["f2", "c16"])
@pytest.mark.parametrize("name", ["mean", "var", "std"])
def test_neither_the_class_of_out_nor_a_nan_in_another_column_changes_a_statistic(accelerated, name, dtype):
    x = values(dtype)
    want = getattr(np, name)(x, 0)
    assert_same_bits(np.asarray(getattr(np, name)(x, 0, out=np.empty_like(want).view(Subclass))), want)
    x[3, 0] = np.nan
    assert_same_bits(getattr(np, name)(x, 0, out=np.empty_like(want))[1:], want[1:])


def test_odd_calls_raise_and_warn_as_in_numpy():
    x, gaps, infinite = [[1.0, 2.0], [3.0, 5.0]], np.full((2, 2), np.nan), np.array([[np.inf, 1], [1, 1]])
    check_all(
        {
            "axis twice": lambda: np.var(x, 0, axis=1),
            "values twice": lambda: np.array(x).view(Subclass).mean(a=x),
            "keepdims": lambda: np.var(x, keepdims="a"),
            "tensordot": lambda: np.tensordot(x, x, "a"),
            "no numbers": lambda: np.nanmean(gaps, 0, out=np.zeros(2)),
            "no freedom": lambda: np.var(x, 0, out=np.zeros(2), ddof=2),
            "nuclear norm": lambda: np.linalg.norm(infinite, "nuc"),
        }
    )


def test_strict_takes_a_hermitian_svd_whatever_holds_the_matrix(contain):
    x = values("f8")[:, :40]
    x = x + x.T
    with tc.accelerate(strict=True):
        for got, want in zip(np.linalg.svd(contain(x), hermitian=True), np.linalg.svd(x, hermitian=True), strict=True):
            assert_same_bits(np.asarray(got), want)


def test_long_stacks_have_one_set_of_bits_whatever_the_keywords(accelerated):
    m = draw("f8", (300, 2, 3, 3))
    want = m @ m[:, :1]
    assert_same_bits(np.matmul(m, m[:, :1], dtype="d"), want)
    assert_same_bits(np.matmul(m, m[:, :1], out=np.empty_like(want)), want)
    assert_same_bits(np.asarray(np.vecdot(m.view(Subclass), m[..., :1], axis=2)), tc.vecdot(m, m[..., :1], axis=2))


def test_long_stacks_with_keywords_behave_as_in_numpy():
    m = draw("f8", (300, 2, 3, 3))
    calls = {
        "narrower": lambda: np.matmul(m, m[:, :1], dtype="f"),
        "no dtype": lambda: np.matmul(m, m[:, :1], dtype="nonsense"),
        "short out": lambda: np.matmul(m, m[:, :1], out=np.zeros((300, 1, 3, 3))),
        "in place": lambda: np.matmul(x := m.copy(), m[:, :1], x),
        "axis": lambda: np.vecdot(m.view(Subclass), m[..., :1], axis=1),
        "no such axis": lambda: np.vecdot(m.view(Subclass), m, axis=4),
        "keepdims": lambda: np.vecdot(m.view(Subclass), m, axis=1, keepdims=True),
    }
    check_all(calls, ulp=1e5)
