import pytest

SCRIPT = """
    import sys
    {before}
    finders = list(sys.meta_path)
    x = np.append(np.linspace(-800, 800, 100_001), [np.inf, -np.inf, np.nan])
    with tc.accelerate(), np.errstate(all="raise"):
        import scipy.special
        during = [scipy.special.expit(x.astype(dtype)) for dtype in "fd"]
    for result in during:
        own = x.astype(result.dtype)
        assert np.array_equal(result, 1 / (1 + tc.exp(-own)), equal_nan=True)
        after = scipy.special.expit(own)
        assert not np.array_equal(result, after, equal_nan=True)
        np.testing.assert_allclose(result, after, rtol=4 * np.finfo(own.dtype).eps, atol=np.finfo(own.dtype).tiny)
    assert sys.meta_path == finders
"""


@pytest.mark.parametrize("before", ["", "import scipy.special"])
def test_expit_has_our_bits_whenever_scipy_is_imported(before, run_python, require):
    require("scipy")
    run_python(SCRIPT.format(before=before))
