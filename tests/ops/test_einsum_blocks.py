"""Large intermediate results are made in blocks, which changes no bit."""

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from numpy.lib.stride_tricks import sliding_window_view

import tensorcore as tc

CASES = {
    "ij,ij,j->i": {"i": 300, "j": 70},
    "ij,ik,il->jkl": {"i": 13_000, "j": 3, "k": 4, "l": 2},
    "i,i,i->": {"i": 21_001},
    "ij,ij,ij->": {"i": 9_001, "j": 3},
    "ij,ij,ij->j": {"i": 9_001, "j": 3},
    "ij,jk,kl->il": {"i": 130, "j": 90, "k": 100, "l": 140},
    "ij,jk,kl,lm->im": {"i": 100, "j": 80, "k": 90, "l": 110, "m": 120},
    "abj,abk,abl->jkl": {"a": 70, "b": 90, "j": 2, "k": 3, "l": 2},
    "bii,bij,j,bj->b": {"b": 5000, "i": 3, "j": 2},
    "ia,ib,ic,id->abcd": {"i": 4097, "a": 2, "b": 3, "c": 2, "d": 1},
}


@pytest.mark.parametrize("subscripts", CASES)
@pytest.mark.parametrize("dtype", ["f2", "f4", "c16", "i4", "?"])
def test_a_limit_changes_no_bit(subscripts, dtype):
    terms = subscripts.partition("->")[0].split(",")
    operands = [draw(dtype, tuple(map(CASES[subscripts].get, term)), k) for k, term in enumerate(terms)]
    want = tc.einsum(subscripts, *operands, out=...)
    for limit in (1, 9000):
        assert_same_bits(tc.einsum(subscripts, *operands, optimize=("greedy", limit), out=...), want)
    transposed = np.empty_like(want, order="F")
    assert_same_bits(tc.einsum(subscripts, *operands, optimize=("greedy", 1), out=transposed), want)


@pytest.mark.parametrize("path", [[(0, 1), (0, 1), (0, 1)], [(1, 2), (0, 2), (0, 1)], [(2, 3), (1, 2), (0, 1)]])
def test_blocks_have_the_bits_of_the_whole_products(path):
    matrices = [draw("f8", (760, 760), k) for k in range(4)]
    a, b, c, d = map(tc.asarray, matrices)
    want = {0: lambda: (a @ b) @ (c @ d), 1: lambda: (a @ (b @ c)) @ d, 2: lambda: a @ (b @ (c @ d))}[path[0][0]]()
    with tc.options(threads=1):
        assert_same_bits(tc.einsum("ij,jk,kl,lm->im", *matrices, optimize=["einsum_path", *path]), want)


def test_windows_have_the_bits_of_their_copy():
    windows, kernels = sliding_window_view(draw("f8", (300, 300)), (4, 3)), draw("f8", (4, 3, 2))
    assert_same_bits(tc.tensordot(windows, kernels), tc.tensordot(windows.copy(), kernels))


@pytest.mark.posix
@pytest.mark.parametrize(
    ("operands", "call", "mebibytes"),
    [
        ("w = windows(np.ones(200_000), 1000); k = np.ones(1000)", "np.einsum('ij,ij,j->i', w, w, k)", 40),
        ("x = np.ones((200_000, 20))", "np.einsum('ij,ik,il->jkl', x, x, x)", 40),
        ("w = windows(np.ones((800, 800)), (9, 9)); k = np.ones((9, 9, 2))", "np.einsum('ijkl,klm->ijm', w, k)", 50),
        ("x = np.ones((4000, 1000))", "np.einsum('ij,ij,ij->i', x, x, x, optimize=('greedy', 10_000))", 2),
    ],
)
def test_it_keeps_within_the_scratch_memory(run_python, operands, call, mebibytes):
    script = f"""
        import resource, sys
        from numpy.lib.stride_tricks import sliding_window_view as windows
        tc.accelerate()
        np.einsum("ij,ij,ij->i", *[np.ones((2, 2))] * 3, optimize=("greedy", 10))
        {operands}
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        {call}
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) >> (20 if sys.platform == "darwin" else 10))
    """
    assert int(run_python(script, TENSORCORE_NUM_THREADS="2")) < mebibytes


@pytest.mark.parametrize("count", [64, 500])
def test_too_many_operands_are_refused_before_any_search(count, monkeypatch):
    monkeypatch.delattr(np, "einsum_path")
    arguments = (",".join("i" * count), *[np.ones(2)] * count)
    with pytest.raises(ValueError, match=f"{count} operands, but at most 63"):
        tc.einsum(*arguments)
    with tc.accelerate(), pytest.raises(ValueError, match="too many"):
        np.einsum(*arguments)
