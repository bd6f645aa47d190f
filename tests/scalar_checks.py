"""What scalar results promise on every device. `place` makes a tensor of an array there."""

import numpy as np

import tensorcore as tc


def check_scalars(place, indexes=True):
    t = place(np.arange(1, 4))
    makers = [t.sum, t.argmax, lambda: t @ t, lambda: np.max(t), lambda: t.sum() + 1, lambda: t.reduce("or")]
    makers += [lambda: t.sum().copy(), lambda: t.sum().astype("i4"), lambda: t.sum().T]
    makers += [lambda: tc.fuse(lambda x: x.sum())(t), lambda: tc.fuse(lambda x: (x, x.max()))(t)[1]]
    makers += [lambda: t[2], lambda: next(iter(t)), lambda: t.sum().to("cpu"), lambda: t[2, ...][()]] * indexes
    for make in makers:
        n = old = make()
        value = int(old)
        n += 1
        n /= 2
        assert (int(old), float(n), n.dtype, n.read().shape) == (value, (value + 1) / 2, np.float64, ())
    assert t.read().tolist() == [1, 2, 3]
    check_every_computed_scalar_is_a_tensor(place)


def check_arrays_without_axes(place):
    t = place(np.arange(3.0))
    for array in (t[1, ...], t[:1].reshape(()), t[2:].squeeze(), place(np.zeros(())), t[1, ...].copy()):
        alias, value = array, float(array)
        array += 1
        assert (array is alias, float(alias)) == (True, value + 1)
    assert t.read().tolist() == [1, 2, 3]


def check_every_computed_scalar_is_a_tensor(place):
    x = np.array([1.0, 4.0, 2.0])
    t = place(x)
    for expression in [
        "t.std()", "t.var(ddof=1)", "np.nanmean(t)", "t.any()", "np.all(t)", "t.sum(initial=1)", "np.linalg.norm(t)",
        "np.sum(t, where=t > 1)", "t.sum() > 0", "t.sum() // 2", "abs(t.min())", "t.max() ** 2", "np.sqrt(t.max())",
        "divmod(t.sum(), 2)[1]", "np.divmod(t.sum(), 2)[0]", "np.vdot(t, t)", "np.einsum('i,i', t, t)",
        "np.linalg.matmul(t, t)", "np.clip(t.sum(), 0, 1)", "np.bitwise_or.reduce(t > 2)",
    ]:  # fmt: skip
        got, want = (eval(expression, {"np": np, "t": operand}) for operand in (t, x))
        assert (type(got), got.device, got.shape, got.dtype) == (type(t), t.device, (), want.dtype), expression
        np.testing.assert_allclose(got.read(), want, rtol=1e-15)
