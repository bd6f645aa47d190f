"""The contractions' arguments, errors and orders. tests/conformance/ has their dtypes, layouts and devices."""

import numpy as np
import order_model
import pytest
from arrays import LAYOUTS, assert_same_bits, draw, guarded
from hypothesis import given
from hypothesis import strategies as st

import tensorcore as tc


@st.composite
def einsum_calls(draw_from):
    lengths = {letter: draw_from(st.sampled_from([0, 1, 2, 2, 3, 3, 5, 7])) for letter in "abcDE"}
    terms, operands = draw_from(st.lists(st.text("abcDE", max_size=4), min_size=1, max_size=4)), []
    for k, term in enumerate(terms):
        own = {letter: 1 if draw_from(st.integers(0, 7)) == 0 else lengths[letter] for letter in sorted(set(term))}
        shape, unnamed = [own[letter] for letter in term], draw_from(st.sampled_from([(), (), (), (2,), (3, 1)]))
        if unnamed:
            place = draw_from(st.integers(0, len(term)))
            terms[k], shape[place:place] = f"{term[:place]}...{term[place:]}", unnamed
        operands.append(LAYOUTS[draw_from(st.sampled_from(list(LAYOUTS)))](draw("i8", shape, k)))
    letters = draw_from(st.permutations(sorted(set("".join(terms)) - {"."})))
    result = "->..." + "".join(letters[: draw_from(st.integers(0, len(letters)))])
    return ",".join(terms) + draw_from(st.sampled_from(["", result, result])), operands


@given(einsum_calls())
def test_einsum_takes_numpys_whole_grammar(call):
    subscripts, operands = call
    want = np.einsum(subscripts, *operands)
    assert_same_bits(tc.einsum(subscripts, *operands), want)
    assert_same_bits(tc.einsum(subscripts, *operands, backend="portable"), want)
    out = np.empty_like(want, "i8")
    assert tc.einsum(subscripts, *operands, out=out) is out
    assert_same_bits(out, want)


def test_einsum_takes_lists_of_numbers():
    a, b = draw("i8", (2, 3, 4)), draw("i8", (4, 5))
    assert_same_bits(tc.einsum(a, [..., 30, 0], b, np.array([0, 1])), np.einsum(a, [..., 30, 0], b, [0, 1]))
    assert_same_bits(tc.einsum(a, [0, 1, 2], [2, 0]), a.sum(1).T)


def test_a_transpose_or_a_diagonal_is_a_view():
    x = np.zeros((3, 3))
    tc.einsum("ii->i", x)[:] = 1
    assert x.tolist() == np.eye(3).tolist()
    tensor = tc.asarray(x)
    assert np.einsum("ji", tensor).base is tensor
    x.flags.writeable = False
    assert tc.einsum("ji", x).base is x
    assert not tc.einsum("ji", x).flags.writeable


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("layout", ["c", "fortran"])
def test_einsum_lays_its_result_out_as_numpy_does(order, layout):
    a, b = LAYOUTS[layout](draw("f8", (2, 3, 5))), LAYOUTS[layout](draw("f8", (4, 3)))
    got, want = (module.einsum("bft,mf->bmt", a, b, order=order) for module in (tc, np))
    assert (got.flags.c_contiguous, got.flags.f_contiguous) == (want.flags.c_contiguous, want.flags.f_contiguous)
    np.testing.assert_allclose(got, want)


def test_einsum_casts_as_numpy_does():
    small, halves = np.full(4, 100, "i1"), np.full(4, 1.5)
    assert tc.einsum("i,i", small, small, dtype="i4") == 40000
    assert tc.einsum("i,i", small, small, out=np.empty((), "i4")) == 40000
    assert tc.einsum("i,i", halves, halves, dtype="i4", casting="unsafe") == 4
    assert tc.einsum("i,i", halves, halves, out=np.empty((), "i4"), casting="unsafe") == 9


def test_out_may_be_an_operand():
    a, b = draw("f8", (40, 40)), draw("f8", (40, 40), 1)
    want = tc.einsum("ij,jk,kl", a, b, b)
    assert_same_bits(tc.einsum("ij,jk,kl", a, b, b, out=b), want)
    want = tc.convolve(a[0], b[0], "same")
    assert_same_bits(tc.convolve(a[0], b[0], "same", out=a[0]), want)


def test_only_an_explicit_path_changes_the_order_of_contraction():
    a, b, c = draw("f4", (30, 3)), draw("f4", (3, 30), 1), draw("f4", (30, 4), 2)
    for optimize in (False, True, "optimal", ("greedy", 0)):
        assert_same_bits(tc.einsum("ij,jk,kl", a, b, c, optimize=optimize), tc.matmul(a, tc.matmul(b, c)))
    path = ["einsum_path", (0, 1), (0, 1)]
    assert_same_bits(tc.einsum("ij,jk,kl", a, b, c, optimize=path), tc.matmul(tc.matmul(a, b), c))


def test_float16_is_rounded_once():
    x = np.full(3, 300, "f2")
    assert tc.einsum("i,i,i", x, x, np.full(3, 2**-10, "f2")) == np.float16(3 * 300 * 300 / 1024)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize("count", [1, 3, 8, 17, 32, 33, 100, 1024, 3100])
def test_each_of_many_dot_products_has_the_bits_of_dot(dtype, count, instruction_set):
    a, b = guarded(draw(dtype, (19, count))), guarded(draw(dtype, (19, count), 1))
    want = np.array([tc.dot(x, y) for x, y in zip(a, b, strict=True)])
    assert_same_bits(tc.einsum("ij,ij->i", a, b), want)
    assert_same_bits(tc.einsum("ji,ji->i", guarded(a.T), guarded(b.T)), want)
    assert_same_bits(tc.vecdot(a.conj(), b), want)


def test_products_of_matrices_have_the_bits_of_matmul():
    a, b = draw("f4", (5, 20, 30)), draw("f4", (30, 20, 7), 1)
    want = order_model.matrix_product(a.reshape(5, -1), b.transpose(1, 0, 2).reshape(-1, 7))
    assert_same_bits(tc.einsum("ijk,kjl", a, b), want)
    assert_same_bits(tc.tensordot(a, b, ([1, 2], [1, 0])), want)
    assert_same_bits(tc.einsum("ijk,kjl", a[:1], b[..., :1]), want[:1, :1])


def test_an_interleaved_stack_underflows_as_matmul_does():
    a, b = np.full((2, 2, 40), -1e-30, "f4"), np.full((2, 2, 40), 1e-30, "f4")
    assert_same_bits(tc.einsum("ijb,jkb->ikb", a, b), tc.matmul(a.T.copy(), b.T.copy()).T)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize("taps", [1, 2, 5, 9, 20, 32, 33, 70, 1100])
def test_each_value_of_a_correlation_has_the_bits_of_dot(dtype, taps, instruction_set):
    a, v = guarded(draw(dtype, (taps + 150,))), guarded(draw(dtype, (taps,), 1))
    want = [tc.vdot(v[max(0, -lag) : len(a) - lag], a[max(0, lag) : lag + taps]) for lag in range(1 - taps, len(a))]
    assert_same_bits(tc.correlate(a, v, "full"), np.array(want))


@pytest.mark.parametrize("mode", ["full", "same", "valid", 1])
def test_every_mode_takes_numpys_lags(mode):
    for m, n in np.ndindex(6, 6):
        a, v = draw("i8", m + 1), draw("i8", n + 1, 1)
        assert_same_bits(tc.convolve(a, v, mode), np.convolve(a, v, mode))
        assert_same_bits(tc.correlate(a, v, mode), np.correlate(a, v, mode))


@pytest.mark.parametrize("threads", [2, 3, 7])
def test_the_bits_are_the_same_on_any_thread_count(threads):
    x, z = draw("f4", (600, 2100)), draw("c8", (400_000,))
    calls = [
        lambda: tc.einsum("ij,ij->i", x, x),
        lambda: tc.einsum("ij,ij->j", x.reshape(-1, 5), x.reshape(-1, 5)),
        lambda: tc.einsum("bij,bj->bi", x.reshape(60, 10, -1), x[:60]),
        lambda: tc.vdot(z, z[::-1]),
        lambda: tc.convolve(x.ravel(), x[0, :20]),
    ]
    for call in calls:
        with tc.options(threads=1):
            want = call()
        with tc.options(threads=threads):
            assert_same_bits(call(), want)


def test_scalars_and_lists_are_taken_as_numpy_takes_them():
    x = np.float32([1, 2])
    for name, operands in [("inner", (x, 2.0)), ("vdot", (2, 3)), ("outer", (2, [1, 2])), ("convolve", (2, x))]:
        got, want = getattr(tc, name)(*operands), getattr(np, name)(*operands)
        assert type(got) is type(want)
        assert_same_bits(got, want)
    assert type(tc.tensordot(x, x, 1)) is np.ndarray


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: tc.einsum("ij,jk", x, x.T[:1, :].repeat(3, 0), out=out), ValueError, "'j'"),
        (lambda x, out: tc.einsum("ii->i", x[:1], out=out), ValueError, "'i'"),
        (lambda x, out: tc.einsum("i$", x, out=out), ValueError, r"'\$'"),
        (lambda x, out: tc.einsum("i..j", x, out=out), ValueError, "ellipsis"),
        (lambda x, out: tc.einsum("ij->kj", x, out=out), ValueError, "'k'"),
        (lambda x, out: tc.einsum("ij->jj", x, out=out), ValueError, "'j' more than once"),
        (lambda x, out: tc.einsum("ij,jk", x, out=out), ValueError, "for 2 operands"),
        (lambda x, out: tc.einsum("i", x, out=out), ValueError, "has 2 axes"),
        (lambda x, out: tc.einsum("...j->j", x, out=out), ValueError, "need it too"),
        (lambda x, out: tc.einsum(x, [0, 52], out=out), ValueError, "52"),
        (lambda x, out: tc.einsum("ij->i", x, out=out), ValueError, "out has shape"),
        (lambda x, out: tc.einsum("ij,jk", x, x, out=out, dtype="f4"), TypeError, "'safe' rule"),
        (lambda x, out: tc.einsum("ij,jk", x, x * 1j, out=out), TypeError, "cannot cast the result"),
        (lambda x, out: tc.einsum("ij,jk", x, x, out=out, casting="some"), ValueError, "casting"),
        (lambda x, out: tc.einsum("ij,jk", x, x, out=out, optimize=["einsum_path"]), RuntimeError, "path"),
        (lambda x, out: tc.einsum("ij,jk", x, x.astype(object), out=out), TypeError, "object"),
        (lambda x, out: tc.tensordot(x, x[:1], 1, out=out), ValueError, "shape-mismatch"),
        (lambda x, out: tc.tensordot(x, x, ([0, 0], [0, 1]), out=out), ValueError, "duplicate"),
        (lambda x, out: tc.tensordot(x, x, (2, 0), out=out), IndexError, "axis 2"),
        (lambda x, out: tc.inner(x, x[:, :1], out=out), ValueError, "shape-mismatch"),
        (lambda x, out: tc.vdot(x, x[0], out=out), ValueError, "shape-mismatch"),
        (lambda x, out: tc.vecdot(x, 1.0, out), ValueError, "scalar"),
        (lambda x, out: tc.outer(x[0], x[0] * 1j, out), TypeError, "same_kind"),
        (lambda x, out: tc.convolve(x, x[0], out=out), ValueError, "one axis"),
        (lambda x, out: tc.convolve(x[0], [], out=out), ValueError, "v cannot be empty"),
        (lambda x, out: tc.correlate(x[0], x[0], "f", out=out), ValueError, "mode"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(call, error, words):
    out = np.zeros((2, 2))
    with pytest.raises(error, match=words):
        call(np.ones((2, 2)), out)
    assert not out.any()
