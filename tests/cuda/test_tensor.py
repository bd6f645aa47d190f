"""A tensor on a GPU behaves as the same tensor on the CPU."""

import copy
import itertools
import math
import operator
import pickle
import pickletools

import numpy as np
import pytest
from arrays import BFLOAT16, DTYPES, LAYOUTS, assert_same_bits, draw
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scalar_checks import check_arrays_without_axes, check_scalars

import tensorcore as tc


def pair(values):
    return tc.asarray(values.copy()), tc.asarray(values, device="cuda")


def assert_alike(got, want):
    assert got.device == "cuda:0"
    assert_same_bits(got.read(), want.read())


def assert_same_view(got, want):
    assert_alike(got, want)
    assert (got.base is None) == (want.base is None)
    if want.base is not None and want.size:
        assert all(n == 1 or a == b for n, a, b in zip(want.shape, got.strides, want.strides, strict=True))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(), (0, 3), (3, 4, 5)])
def test_values_come_back_as_they_went_from_every_layout(gpu, dtype, shape):
    values = draw(dtype, shape)
    for arrange in LAYOUTS.values():
        t = tc.asarray(arrange(values), device="cuda")
        assert (t.shape, t.dtype, t.device, t.base) == (shape, dtype, gpu, None)
        assert_same_bits(t.read(), values)


@pytest.mark.parametrize("size", [5, 100_000])
def test_the_tensor_is_a_copy_from_the_moment_that_it_is_made(gpu, size):
    values = np.ones(size)
    t = tc.asarray(values, device="cuda")
    values[:] = 2
    t.read()[:] = 3
    assert (t.read() == 1).all()


def test_constructors_fill_memory_of_their_own(gpu):
    for t, value in [
        (tc.zeros((2, 3), "f4", "cuda"), 0),
        (tc.ones((2, 3), "f4", device="cuda:0"), 1),
        (tc.full((2, 3), 7, "f4", device=gpu), 7),
        (tc.asarray(np.broadcast_to(np.float32(5), (2, 3)), device="cuda"), 5),
    ]:
        t[0, 0] = 9
        assert t.tolist() == [[9, value, value], [value] * 3]
    assert tc.empty(4, BFLOAT16, "cuda").strides == (2,)
    with pytest.raises(ValueError, match="negative"):
        tc.empty(-1, device="cuda")


def test_to_moves_a_tensor_only_when_it_must(gpu):
    t = tc.asarray([1.0, 2.0]).to("cuda")
    assert t.to("cuda") is t.to("cuda:0") is t.to(gpu) is tc.asarray(t) is t
    assert repr(t) == "Tensor(shape=(2,), dtype=float64, device=cuda:0)"
    assert (t.to("cpu").device, t.to("cpu").tolist()) == ("cpu", [1, 2])
    assert np.asarray(t).tolist() == [1, 2]
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(t, copy=False)


VIEWS = [
    "t.T", "t.mT", "t.transpose(1, 0, 2)", "t.swapaxes(0, -1)", "t[:, :1].squeeze()", "t[:, :1].squeeze(1)",
    "t.unsqueeze(-1)", "t.reshape(-1, 6)", "t.T.reshape(-1)", "t[:, ::2].reshape(3, 2, 2, 3)", "t[::-1].reshape(3, 24)",
    "t[..., :3].reshape(12, 3)", "t[..., :3].reshape(3, 12)", "t.T.reshape(6, 12, order='F')",
    "t.reshape(6, 12, order='F')", "t.T.reshape(-1, order='A')", "t.ravel()", "t.T.ravel()", "t.T.ravel('K')",
    "t.T.ravel('F')", "t[::-1].ravel('K')", "t.flatten()", "t.T.flatten('A')", "t.T.copy()", "t.T.copy('K')",
    "t[1, 2, 3]", "t[1, 2, 3, ...]", "t[3:]", "t[3:].reshape(5, 0)", "np.moveaxis(t, 0, -1)", "np.transpose(t)",
    "np.reshape(t, (8, 9))", "np.ravel(t)", "t.view('i2')", "np.flip(t, (0, 2))", "np.expand_dims(t.T, (0, 2))",
]  # fmt: skip


@pytest.mark.parametrize("view", VIEWS)
def test_views_and_copies_are_those_of_a_cpu_tensor(gpu, view):
    want, got = (eval(view, {"np": np, "t": t}) for t in pair(draw(BFLOAT16, (3, 4, 6))))
    assert_same_view(got, want)


def test_a_reshape_is_a_view_exactly_where_numpys_is(gpu):
    tensors = pair(draw("i2", (4, 2, 6)))
    for index, axes in itertools.product(
        [np.s_[...], np.s_[::2], np.s_[:, :1], np.s_[..., ::-2], np.s_[::-1, ::-1, :4]],
        [(0, 1, 2), (1, 0, 2), (2, 0, 1)],
    ):
        want, got = (t[index].transpose(axes) for t in tensors)
        for shape in itertools.product([1, 2, 3, 4], [1, 2, 6], [-1]):
            if want.size % -math.prod(shape) == 0:
                assert_same_view(got.reshape(shape), want.reshape(shape))


def test_any_basic_index_reads_and_writes_the_same_elements(gpu):
    @settings(max_examples=60)
    @given(st.data())
    def check(data):
        shape = data.draw(hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4))
        index = data.draw(hnp.basic_indices(shape, allow_newaxis=True))
        want, got = pair(draw("i2", shape))
        assert_same_view(got[index], want[index])
        want[index] = got[index] = draw("i2", want[index].shape, seed=1)
        assert_alike(got, want)

    check()


MASK = draw(bool, (3, 4, 5), seed=2)
INDICES = [
    [2, 0, -1], [], np.s_[:, [[1], [3]], [0, 4]], np.s_[[0, 1], :, [2, 3]], np.s_[1, ::-2, [2, 3]],
    np.s_[[1], None, [2]], np.s_[:, [1, 2], ..., [0, 1]], np.s_[None, :, 2, np.uint8([1, 0])], MASK, MASK[..., 0],
    np.s_[:, MASK[0]], np.s_[[True, False, True], 1:, 0], True, False, np.s_[:, True, 1], np.array(1), np.int8(-1),
    np.s_[np.array(1), :, [0]], np.s_[3:, [0]], np.s_[:, range(2)], np.s_[:, (1, 1)], np.s_[..., [4, 4, 0]],
]  # fmt: skip


@pytest.mark.parametrize("index", INDICES, ids=range(len(INDICES)))
def test_arrays_of_indices_gather_and_scatter_as_in_numpy(gpu, index):
    want, got = (t[::-1] for t in pair(draw("f4", (3, 4, 5))))
    assert_alike(got[index], want[index])
    assert (got[index].base is None) == (want[index].base is None)
    values = draw("f4", want[index].shape, seed=1)
    want[index], got[index] = values, tc.asarray(values, device="cuda")
    assert_alike(got, want)
    want[index] = got[index] = 2
    assert_alike(got, want)


@pytest.mark.parametrize("dtype", ["i1", BFLOAT16, "f8", "c16"], ids=str)
def test_an_index_may_be_a_tensor_on_the_gpu(gpu, dtype):
    want, got = pair(draw(dtype, 5))
    index = tc.asarray([3, 1], device="cuda")
    got[index], want[[3, 1]] = got[[0, 4]], want[[0, 4]]
    assert_alike(got, want)


@pytest.mark.parametrize("index", [3, -4, (0, 0, 0), [0, 3], [[0, 1], [0.5, 1]], 1.0, [True], ([0, 1], [0, 1, 2]), "a"])
def test_a_bad_index_raises_numpys_error_and_writes_nothing(gpu, index):
    want, got = pair(draw("f4", (3, 3)))
    with pytest.raises(IndexError):
        want[index]
    with pytest.raises(IndexError):
        got[index]
    with pytest.raises(IndexError):
        got[index] = 1
    assert_alike(got, want)


def test_assignment_broadcasts_casts_and_allows_overlap(gpu):
    want, got = pair(draw("f4", (4, 4)))
    for t in (want, got):
        t[1:] = t[:-1]
        t[...] = t.T
        t[:, 0] = t[None, 1]
        t[2] = tc.asarray(np.int8([1, 2, 3, 4]), device=t.device)
        t[0, 0], t[0, 1] = t[0, 1], t[0, 0]
        t[3, ::2] = [7, 8]
        t[[0, 1]] = t[1::-1]
    assert_alike(got, want)


def test_a_bad_assignment_writes_nothing(gpu):
    t = tc.asarray(np.int8([1, 2, 3]), device="cuda")
    with pytest.raises(OverflowError):
        t[:2] = [5, 300]
    for values in ([1, 2], np.ones((2, 3)), t[:2]):
        with pytest.raises(ValueError, match=r"cannot be broadcast to shape \(3,\)"):
            t[...] = values
    assert t.tolist() == [1, 2, 3]


def test_write_replaces_the_contents(gpu):
    t = tc.zeros(3, "f4", "cuda")
    t.write([1, 2, 3])
    t.write(t[::-1])
    assert t.read("f4").tolist() == [3, 2, 1]
    with pytest.raises(TypeError, match="float32, not float64"):
        t.write(tc.zeros(3, device="cuda"))


@pytest.mark.parametrize(("source", "target"), [("f4", BFLOAT16), ("f4", "i2"), ("i8", "f2"), ("f4", bool)], ids=str)
def test_astype_casts_as_on_the_cpu(gpu, source, target):
    want, got = pair((100 * draw("f8", (3, 5))).astype(source))
    assert_alike(got.T.astype(target), want.T.astype(target))


def test_128_bit_integers_are_stored_and_indexed(gpu):
    t = tc.asarray([2**100, -1, 5], tc.int128, "cuda")
    t[1] = -(2**70)
    assert tc.to_pyint(t[::-1].copy()) == [5, -(2**70), 2**100]
    assert tc.to_pyint(t[[1, 1]]) == [-(2**70)] * 2
    assert int(t[0]) == 2**100


@pytest.mark.parametrize("dtype", ["f4", BFLOAT16], ids=str)
def test_arithmetic_has_the_cpus_bits(gpu, dtype):
    def work(t):
        u = 1 - t * t[0] / 3
        u -= -t
        return u + u.mean(axis=0)

    want, got = pair(draw(dtype, (5, 7)))
    assert_alike(work(got), work(want))


@pytest.mark.parametrize(
    "name", ["eq", "ne", "lt", "le", "gt", "ge", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]
)
def test_every_binary_operator_works(gpu, name):
    function = getattr(operator, name)
    want, got = pair(np.int32([[-7, 2, 9], [1, 2, 3]]))
    assert_alike(function(got, got[1]), function(want, want[1]))


def test_operators_take_scalars_and_work_in_place(gpu):
    def work(t):
        before = t
        t **= 2
        t %= 3
        assert t is before
        return [t, t > 2, t >= np.float32(1), ~(t > 1), abs(-t), +t, t**0.5, *divmod(t, 0.75), np.where(t > 1, t, 0)]

    for want, got in zip(*map(work, pair(draw("f4", (2, 5)))), strict=True):
        assert_alike(got, want)


def test_a_comparison_sees_subnormals(gpu):
    assert (tc.asarray(np.float32([1e-45, 0]), device="cuda") > 0).tolist() == [True, False]


def test_small_methods_and_conversions(gpu):
    t = tc.asarray(np.float32([[0, 2], [3, 4]]), device="cuda")
    assert (t.itemsize, t.nbytes, np.shape(t), np.ndim(t), np.size(t, 0), len(t)) == (4, 16, (2, 2), 2, 2, 2)
    assert (float(t[0, 1]), t.item(1, 1), [row.tolist() for row in t]) == (2, 4, [[0, 2], [3, 4]])
    assert (bool(t.any()), t.all(axis=1).tolist(), 3 in t, 5 in t) == (True, [False, True], True, False)
    t[0].fill(1)
    assert t.tobytes() == np.float32([1, 1, 3, 4]).tobytes()


def test_the_parts_of_complex_numbers_are_views(gpu):
    t = tc.asarray(np.complex64([1 + 2j, 3 + 4j]), device="cuda")
    t.imag[...] = t.real[::-1]
    assert t.tolist() == [1 + 3j, 3 + 1j]


@pytest.mark.parametrize("call", [np.sort, np.spacing, np.median, lambda t: t.cumsum(), np.add.accumulate])
def test_what_only_numpy_can_do_says_how_to_get_there(gpu, call):
    with pytest.raises(TypeError, match=r"cuda:0.*\.to\('cpu'\)"):
        call(tc.asarray([1.0], device="cuda"))


def test_a_function_that_works_in_another_form_names_the_part_that_does_not(gpu):
    t = tc.asarray([1.0], device="cuda")
    for call, cause in [(lambda: np.add(t, 1, where=t > 0), "add with where="), (lambda: np.where(t), "x and y")]:
        with pytest.raises(TypeError, match=rf"{cause} .*\.to\('cpu'\)"):
            call()


def test_copies_stay_on_the_gpu(gpu):
    t = tc.asarray([1, 2], device="cuda")
    copies = copy.copy(t), copy.deepcopy(t)
    t[...] = np.array([0, 0])
    assert [(x.device, x.tolist()) for x in copies] == [(gpu, [1, 2])] * 2


def test_a_pickle_holds_plain_values_and_opens_on_the_cpu(gpu):
    t = tc.asarray([[1.0, 2.0]], device="cuda")
    data = pickle.dumps((t, tc.pack(t), t.device))
    words = {argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str)}
    assert {word for word in words if "tensorcore" in word or "cupy" in word} == {"tensorcore"}
    opened, packed, device = pickle.loads(data)
    assert (opened.device, opened.tolist(), device) == ("cpu", [[1, 2]], "cuda:0")
    assert tc.matmul([[2.0]], packed).tolist() == [[2, 4]]


def test_scalars_rebind_and_arrays_without_axes_change(gpu):
    check_scalars(lambda x: tc.asarray(x, device=gpu))
    check_arrays_without_axes(lambda x: tc.asarray(x, device=gpu))


def test_scales_and_a_matrix_that_was_packed_on_the_cpu(gpu):
    x, w, scales = draw("i1", (3, 32)), draw("i1", (32, 80), 1), draw("i4", 80, 2)
    wanted = tc.gemm(x, w, 7, alpha=scales, beta=scales).tolist()
    there = [tc.asarray(values, device="cuda") for values in (x, w, scales)]
    assert tc.gemm(*there[:2], 7, alpha=there[2], beta=there[2]).tolist() == wanted
    assert tc.gemm(x, tc.pack(w), 7, alpha=scales, beta=scales, backend="cuda").tolist() == wanted


def test_selections_say_how_to_get_to_the_cpu(gpu):
    t = tc.asarray(np.ones((3, 4), "f4"), device="cuda")
    for call in (lambda: tc.topk(t, 1), lambda: tc.search(t, t, 1)):
        with pytest.raises(TypeError, match=r"\.to\('cpu'\)"):
            call()
