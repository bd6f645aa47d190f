import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits, draw

import tensorcore as tc
from tensorcore.ops import scatter

COUNT = 9
REPEATS, IMPORTANCES = np.arange(COUNT) % 4, np.linspace(0.5, 2, COUNT)
OPTIONS = [
    {},
    {"bias": True},
    {"ddof": 2},
    {"y": draw("f4", COUNT, 1)},
    {"y": draw("c8", (2, COUNT), 1)},
    {"fweights": REPEATS},
    {"aweights": IMPORTANCES},
    {"fweights": REPEATS.tolist(), "aweights": IMPORTANCES, "ddof": 2},
    {"aweights": IMPORTANCES, "ddof": 0},
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(COUNT,), (1, COUNT), (4, COUNT)])
def test_it_has_numpys_meaning(dtype, shape):
    x = draw(dtype, shape)
    for options in OPTIONS:
        got, want = tc.cov(x, **options), np.cov(x, **options)
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        np.testing.assert_allclose(got, want, rtol=1e-12, atol=1e-12 * abs(want).max())
        turned = {key: value.T if key == "y" else value for key, value in options.items()}
        assert_same_bits(tc.cov(x.T, rowvar=False, **turned), got)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("shape", [(), (0,), (1,), (0, 3), (3, 0), (3, 1)])
def test_too_little_data_gives_what_numpy_gives(shape):
    assert_same_bits(tc.cov(np.ones(shape)), np.cov(np.ones(shape)))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_it_has_the_bits_of_one_product_of_the_centred_table(dtype, monkeypatch):
    x, working = draw(dtype, (21_000, 70)), np.promote_types(dtype, "f4")
    centred = tc.subtract(x, tc.mean(x, 0, working))
    want = tc.multiply(tc.matmul(centred.T, centred), 1 / (len(x) - 1)).astype(dtype)
    for layout in ("c", "fortran", "swapped"):
        assert_same_bits(tc.cov(LAYOUTS[layout](x), rowvar=False, dtype=dtype), want)
    monkeypatch.setattr(scatter, "_MOST_PANEL_BYTES", 1 << 20)
    assert_same_bits(tc.cov(x[:, :45], x[:, 45:], rowvar=False, dtype=dtype), want)


def test_the_width_of_a_panel_changes_no_bit(monkeypatch):
    x, weights = draw("f8", (70, 5000)), abs(draw("f8", 5000, 1))
    want = tc.cov(x, aweights=weights)
    monkeypatch.setattr(scatter, "_MOST_PANEL_BYTES", 1 << 20)
    assert_same_bits(tc.cov(x, aweights=weights), want)


def test_out_may_overlap_the_data():
    x = draw("f8", (3, 3))
    want = tc.cov(x)
    assert tc.cov(x, out=x) is x
    assert_same_bits(x, want)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"y": np.ones((1, 1, 3))}, ValueError, "at most 2 axes"),
        ({"y": np.ones(4)}, ValueError, "y has 4"),
        ({"ddof": 0.5}, ValueError, "whole number"),
        ({"fweights": [1, 1, 0.5]}, TypeError, "whole numbers"),
        ({"fweights": [1, 1]}, RuntimeError, "3 observations"),
        ({"aweights": [[1, 1, 1]]}, RuntimeError, "shape"),
        ({"aweights": [1, -1, 1]}, ValueError, "negative"),
        ({"aweights": [0, 0, 0]}, ZeroDivisionError, "sum to zero"),
        ({"dtype": "i8"}, TypeError, "int64"),
    ],
)
def test_bad_input_has_numpys_exception_and_writes_nothing(options, error, words):
    x, out = np.ones((2, 3)), np.full((2, 2), 9.0)
    with pytest.raises(error):
        np.cov(x, **options)
    with pytest.raises(error, match=words):
        tc.cov(x, **options, out=out)
    assert (out == 9).all()
