"""An `out` may overlap the operands in any way, and itself."""

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import tensorcore as tc

UPDATES = {
    "multiply": lambda w: tc.multiply(w, 2, out=w),
    "by a list": lambda w: tc.multiply(w, [2.0], out=w),
    "gemm": lambda w: tc.gemm(np.ones((len(w), 1)), np.ones((1, w.shape[1])), w, out=w),
    "fused": lambda w: tc.fuse(lambda x: x + x)(w, out=w),
    "tensor": lambda w: tc.asarray(w).__imul__(2),
    "numpy": lambda w: w.__imul__(2),
    "rounded function": lambda w: np.exp2(w, out=w),
}


@pytest.mark.parametrize("update", UPDATES.values(), ids=UPDATES)
@pytest.mark.parametrize("count", [300, 5000])
def test_windows_that_are_updated_in_place_are_each_read_first(update, count):
    x = np.ones(count)
    with tc.accelerate():
        update(sliding_window_view(x, 100, writeable=True))
    assert (x == 2).all()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("strides", [(8, 8), (0, 8), (8, 0), (16, 24)])
def test_of_elements_that_share_memory_the_last_is_kept(threads, strides):
    a, b = draw("f8", (300, 5)), draw("f8", (5, 400), 1)
    for call in (lambda out: tc.matmul(a, b, out), lambda out: tc.add(a[:, :1], b[0], out)):
        got, want = np.zeros(2000), np.zeros(2000)
        with tc.options(threads=threads):
            call(as_strided(got, (300, 400), strides))
        places = np.add.outer(np.arange(300) * strides[0], np.arange(400) * strides[1]) // 8
        for place, value in zip(places.ravel().tolist(), call(None).ravel().tolist(), strict=True):
            want[place] = value
        assert_same_bits(got, want)


def test_any_two_views_of_one_array_give_the_answer_of_copies():
    rng = np.random.default_rng(0)

    def view(x, shape):
        steps = rng.choice([-3, -2, -1, 1, 2, 3], len(shape))
        starts = [rng.integers(12 - (n - 1) * abs(step)) for n, step in zip(shape, steps, strict=True)]
        part = x.transpose(rng.permutation(3))[tuple(map(slice, starts, [None] * 3, abs(steps)))]
        return part[tuple(map(slice, shape))][tuple(slice(None, None, step) for step in np.sign(steps))]

    for _ in range(3000):
        x, shape = np.arange(12.0**3).reshape(12, 12, 12), rng.integers(1, 5, 3)
        source, out = view(x, shape), view(x, shape)
        want = -source
        assert_same_bits(tc.negative(source, out), want)
