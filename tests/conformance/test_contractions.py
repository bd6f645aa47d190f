"""Every contraction has NumPy's meaning, and one set of bits in every layout, spelling and place."""

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc


def einsum(subscripts):
    return lambda module, *operands: module.einsum(subscripts, *operands)


def called(name, *args, **options):
    return lambda module, a, b: getattr(module, name)(a, b, *args, **options)


# These have no product of two matrices in them, so a GPU gives their bits too.
OF_VECTORS = {
    "diagonal": (einsum("iji->ji"), (5, 3, 5)),
    "trace": (einsum("ii"), (40, 40)),
    "sum": (einsum("ijk->j"), (70, 3, 21)),
    "rows": (einsum("ij,ij->i"), (21, 70), (21, 70)),
    "short rows": (einsum("ij,ij->i"), (70, 3), (70, 3)),
    "columns": (einsum("ij,ij->j"), (2100, 5), (2100, 5)),
    "everything": (einsum("ij,ji"), (70, 33), (33, 70)),
    "two axes": (called("tensordot"), (3, 40, 70), (40, 70)),
    "stacked vectors": (einsum("bij,bj->bi"), (3, 60, 41), (3, 41)),
    "broadcast sum": (einsum("ij,ij->j"), (40, 3), (1, 3)),
    "three": (einsum("ij,j,ik->i"), (9, 40), (40,), (9, 5)),
    "inner": (called("inner"), (4, 5, 70), (70,)),
    "vdot": (called("vdot"), (30, 70), (2100,)),
    "vecdot": (called("vecdot"), (5, 1, 70), (6, 70)),
    "vecdot down": (called("vecdot", axis=0, keepdims=True), (70, 9), (70, 9)),
    "outer": (called("outer"), (4, 3), (7,)),
    "convolve": (called("convolve"), (150,), (40,)),
    "convolve same": (called("convolve", "same"), (6,), (90,)),
    "correlate": (called("correlate"), (150,), (3,)),
    "correlate full": (called("correlate", "full"), (36,), (50,)),
    "correlate same": (called("correlate", "same"), (6,), (21,)),
}
OF_MATRICES = {
    "matrices": (einsum("ij,kj->ki"), (9, 300), (20, 300)),
    "stacks": (einsum("...ij,...jk->...ik"), (7, 1, 3, 3), (5, 3, 3)),
    "interleaved": (einsum("ijb,jkb->ikb"), (3, 5, 300), (5, 2, 300)),
    "long sum": (einsum("kli,klj"), (90, 100, 2), (90, 100, 3)),
    "chain": (einsum("ab,bc,cd->da"), (9, 30), (30, 4), (4, 11)),
    "scattered": (einsum("akbl,lckd->cadb"), (5, 6, 3, 7), (7, 4, 6, 5)),
    "tensordot": (called("tensordot", ([2, 1], [0, 2])), (6, 5, 9, 4), (9, 7, 5)),
    "inner of matrices": (called("inner"), (4, 5, 70), (3, 70)),
}
CASES = OF_VECTORS | OF_MATRICES
cases = pytest.mark.parametrize("case", CASES)


def prepared(case, dtype):
    call, *shapes = CASES[case]
    return call, [draw(dtype, shape, seed) for seed, shape in enumerate(shapes)]


def check_spellings(case, dtypes, place):
    for dtype in dtypes:
        call, operands = prepared(case, dtype)
        for module in (tc, np):
            assert_same_bits(call(module, *map(place, operands)), call(tc, *operands))


@cases
def test_it_agrees_with_numpy(case):
    for dtype in DTYPES:
        call, operands = prepared(case, dtype)
        got = call(tc, *operands)
        assert got.dtype == dtype
        if dtype.kind in "biu":
            assert_same_bits(got, call(np, *operands))
            continue
        wide = [x.astype("c16" if dtype.kind == "c" else "f8") for x in operands]
        unit = 2.0**-7 if dtype == BFLOAT16 else np.finfo(dtype).eps
        want = call(np, *wide)
        assert got.shape == want.shape
        assert np.all(abs(got.astype(want.dtype) - want) <= 4 * unit * call(np, *map(abs, wide)) + 1e-7 * (unit > 1e-4))


@cases
def test_it_has_the_same_bits_on_every_instruction_set_and_layout(case, instruction_set):
    for dtype in ("?", "i1", "i8", "f2", "f4", "f8", "c8"):
        call, operands = prepared(case, dtype)
        with tc.options(backend="portable"):
            want = call(tc, *operands)
        for layout in LAYOUTS.values():
            assert_same_bits(call(tc, *map(layout, operands)), want)
            assert_same_bits(call(tc, layout(operands[0]), *operands[1:]), want)


@cases
def test_every_spelling_runs_it_on_a_tensor(case):
    check_spellings(case, DTYPES, tc.asarray)


@cases
def test_every_spelling_runs_it_on_shards(case, two_workers):
    check_spellings(case, ("i2", "f2", "f4", "c16"), lambda x: tc.shard(x, two_workers))


@cases
def test_it_has_its_bits_whichever_axis_is_cut_and_beside_local_operands(case, two_workers):
    check_spellings(case, ["f4"], lambda x: tc.shard(x.T, two_workers).T)
    call, operands = prepared(case, "f4")
    assert_same_bits(call(tc, *operands[:-1], tc.shard(operands[-1], two_workers)), call(tc, *operands))


@cases
def test_every_spelling_runs_it_on_a_gpu(case, gpu):
    dtypes = ["i4"] if case in OF_MATRICES else ["c8" if case in ("vdot", "correlate same") else "f4"]
    check_spellings(case, dtypes, lambda x: tc.asarray(x, device=gpu))


def test_no_place_pads_a_window_with_zeros(two_workers, gpu):
    a, v = np.float32([np.inf, 1, 2, 3, np.inf]), np.float32([np.inf, 1, np.inf])
    for place in (np.asarray, lambda x: tc.shard(x, two_workers), lambda x: tc.asarray(x, device=gpu)):
        assert np.isposinf(np.asarray(tc.convolve(place(a), place(v)))).all()
