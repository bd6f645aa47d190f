"""Where NumPy gives a scalar, a tensor gives a value that augmented assignment leaves alone."""

import copy
import operator
import pickle

import numpy as np
import pytest
from scalar_checks import check_arrays_without_axes, check_scalars

import tensorcore as tc


def test_scalars_rebind_and_arrays_without_axes_change_on_the_cpu():
    check_scalars(tc.asarray)
    check_arrays_without_axes(tc.asarray)


def test_they_do_so_on_a_pool_too():
    with tc.ProcessPool(2) as pool:
        check_scalars(lambda x: tc.shard(x, pool), indexes=False)
        check_scalars(lambda x: tc.asarray(x, device=pool.devices[1]))
        check_arrays_without_axes(lambda x: tc.asarray(x, device=pool.devices[1]))


def test_a_factorisations_scalar_is_a_tensor_and_one_that_numpy_computes_is_numpys():
    t = tc.asarray(np.eye(2))
    assert {type(x) for x in (np.linalg.det(t), *np.linalg.slogdet(t), np.linalg.matrix_rank(t))} == {tc.Tensor}
    assert {type(x) for x in (np.median(t), t.trace())} == {np.float64}


@pytest.mark.parametrize("symbol", ["sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"])
def test_every_augmented_assignment_rebinds(symbol):
    n = tc.asarray([3, 4]).sum()
    assert getattr(operator, f"i{symbol}")(n, 2) == getattr(operator, f"i{symbol}")(7, 2)
    assert n == 7


def test_a_scalar_hashes_formats_and_indexes_as_its_number():
    t = tc.asarray([1, 3, 2])
    assert {1: "b"}[t.argmax()] == ["a", "b"][t.argmax()] == np.array(["a", "b"])[t.argmax()] == "b"
    assert len({t.mean(), t[2], 2}) == 1
    assert (f"{t.mean()}", str(t.max()), f"{t[0]:03d}", f"{t.sum() / 4!s}") == ("2.0", "3", "001", "1.5")
    assert ([0] * t.max(), t.max() * (0,), "ab" * t[2], t[2] * b"a") == ([0, 0, 0], (0, 0, 0), "abab", b"aa")
    assert ([1.0, 2.0] * t.mean()).tolist() == [2, 4]
    nan = tc.asarray([np.nan]).sum()
    assert {nan: 1}[nan] == 1
    for array in (t, t[0, ...], tc.zeros(())):
        with pytest.raises(TypeError, match="unhashable"):
            hash(array)


def test_copies_and_pickles_of_a_scalar_are_scalars():
    total = tc.ones(3).sum()
    for clone in (copy.copy(total), copy.deepcopy(total), pickle.loads(pickle.dumps(total))):
        assert hash(clone) == hash(3.0)


def test_no_array_shares_a_scalars_memory():
    total = tc.ones(3).sum()
    for array in (total[...], total[None], total.reshape(1), total.ravel(), tc.asarray(total), np.asarray(total)):
        alias = array
        array += 1
        assert (alias == 4).all()
    assert total == 3
