import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc

OF_VECTORS = [None, 2, 1, np.inf, -np.inf, 0, 3, -1, 0.5]
OF_MATRICES = [None, "fro", 1, -1, np.inf, -np.inf]
FORMS = [
    (None, None),
    *((order, axis) for order in OF_VECTORS for axis in (0, -1, (1,))),
    *((order, axis) for order in OF_MATRICES for axis in ((0, 1), (2, 0), (-2, -1))),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype != BFLOAT16], ids=str)
def test_it_has_numpys_meaning(dtype):
    x = draw(dtype, (5, 37, 3))
    for number, (order, axis) in enumerate(FORMS):
        got = tc.linalg.norm(x, order, axis, keepdims=number % 2)
        want = np.linalg.norm(x.astype(np.promote_types(dtype, "f8")), order, axis, number % 2)
        assert (got.shape, got.dtype) == (want.shape, np.linalg.norm(x).dtype)
        np.testing.assert_allclose(got, want, rtol=64 * np.finfo(got.dtype).eps)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_short_cuts_have_the_bits_of_the_definition(layout, instruction_set):
    for dtype in ("i2", "f2", "f4", "c16"):
        x = LAYOUTS[layout](draw(dtype, (1100, 19)))
        for order in (2, 1, np.inf):
            for axis in (0, 1):
                assert_same_bits(tc.linalg.norm(x, order, axis), tc.linalg.norm(x, np.float64(order), axis))
        assert_same_bits(tc.linalg.norm(x), tc.linalg.norm(x, "f"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_norm_of_nothing_is_0_unless_it_is_a_smallest_value():
    for order in (None, 2, 1, 0, 3, np.inf):
        assert_same_bits(tc.linalg.norm(np.ones((2, 0), "f4"), order, 1), np.zeros(2, "f4"))
    for order in (None, 1, 2, np.inf, "nuc"):
        assert tc.linalg.norm(np.ones((2, 0)), order) == tc.linalg.norm(np.ones((0, 2)), order) == 0
    assert tc.linalg.norm(np.ones((0, 2)), -1) == tc.linalg.norm(np.ones((2, 0)), -np.inf) == 0
    for shape, order in [((0,), -np.inf), ((2, 0), -1), ((0, 2), -np.inf)]:
        with pytest.raises(ValueError, match="no values"):
            tc.linalg.norm(np.ones(shape), order)


@pytest.mark.parametrize(
    ("shape", "order", "axis", "error", "words"),
    [
        ((3,), "fro", None, ValueError, "vectors have no order 'fro'"),
        ((3, 3), 3, None, ValueError, "matrices have no order 3"),
        ((3, 3, 3), 2, None, ValueError, "has 3"),
        ((3, 3, 3), None, (0, 1, 2), ValueError, "has 3"),
        ((), 1, None, ValueError, "has 0"),
        ((3, 3), None, (0, -2), ValueError, "twice"),
        ((3, 3), 1, (0, 0), ValueError, "twice"),
        ((3, 3), None, 2, np.exceptions.AxisError, "out of bounds"),
        ((), None, 0, np.exceptions.AxisError, "out of bounds"),
        ((3, 3), None, [0, 1], TypeError, "must be an integer"),
    ],
)
def test_bad_input_names_its_cause(shape, order, axis, error, words):
    with pytest.raises(error, match=words):
        tc.linalg.norm(np.ones(shape), order, axis)


@pytest.mark.parametrize("order", [2, -2, "nuc"])
@pytest.mark.parametrize("dtype", "fdDi")
def test_the_orders_of_singular_values(order, dtype):
    x = (np.random.default_rng(0).standard_normal((4, 3, 9)) * 9).astype(dtype)
    for axis, keepdims in [((1, 2), False), ((2, 0), False), ((2, 0), True)]:
        got, want = (module.norm(x, order, axis, keepdims) for module in (tc.linalg, np.linalg))
        np.testing.assert_allclose(got, want, rtol=8 * np.finfo(want.dtype).eps, strict=True)
    assert type(tc.linalg.norm(x[0], order)) is type(np.linalg.norm(x[0], order))
    assert np.linalg.norm(tc.asarray(x[0]), order) == tc.linalg.norm(x[0], order)
