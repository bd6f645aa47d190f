import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc

X = np.array([0, 3, 100, 255], np.uint8)


@pytest.mark.parametrize(
    ("low", "high", "want"),
    [
        (2, 99, [2, 3, 99, 99]),
        (None, 99, [0, 3, 99, 99]),
        (2, None, [2, 3, 100, 255]),
        (None, None, X),
        (-1, 99, [0, 3, 99, 99]),
        (2, 300, [2, 3, 100, 255]),
        (99, 2, [2, 2, 2, 2]),
    ],
)
def test_a_bound_may_be_missing_or_beyond_the_type(low, high, want):
    want = np.array(want, np.uint8)
    assert_same_bits(tc.clip(X, low, high), want)
    assert_same_bits(tc.clip(X, min=low, max=high), want)
    assert_same_bits(np.clip(tc.asarray(X), low, high).read(), want)
    assert_same_bits(tc.fuse(lambda x: np.clip(x, a_min=low, a_max=high))(X), want)
    out = np.empty_like(X)
    assert tc.clip(X, low, high, out) is out
    assert_same_bits(out, want)


def test_bad_bounds_are_errors_that_name_clip():
    with pytest.raises(ValueError, match="clip: the bounds are given twice"):
        tc.clip(X, 1, max=2)
    with pytest.raises(ValueError, match=r"clip: shapes \(4,\) and \(3,\)"):
        tc.clip(X, None, [1, 2, 3])
