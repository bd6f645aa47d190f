"""An accelerated ufunc is still NumPy's, and has our bits however it is called."""

import itertools
import operator

import numpy as np
import pytest
from accelerator.observing import (
    DTYPES,
    Overriding,
    Subclass,
    calling,
    calls_taken,
    check,
    check_all,
    outcome_of,
    values,
)
from arrays import assert_same_bits

import tensorcore as tc
from tensorcore.spec.operations import OPERATIONS

ROWS = {name: row for name, row in OPERATIONS.items() if row.in_numpy and isinstance(getattr(np, name), np.ufunc)}
ROUNDED = [name for name, row in ROWS.items() if row.error and row.summary]
RNG = np.random.default_rng(0)


@pytest.mark.parametrize("name", ROWS)
def test_every_mix_of_types_gets_numpys_answer(name):
    ufunc = getattr(np, name)
    arrays = [values(dtype) for dtype in DTYPES]
    numbers = [True, 2, -1, 0, 300, 2**63, 2**70, 0.5, 1e300, 1e-300, 2j, np.float32(0.5), np.int8(2), np.array(0.5)]
    if ufunc.nin == 1:
        cases = [(x,) for x in (*arrays, *numbers[:5], *numbers[7:8], *numbers[10:])]
    else:
        cases = [(x, x) for x in arrays] + list(itertools.combinations(arrays[::2], 2)) + [(2, 3), (0.5, np.int8(2))]
        cases += [pair for x in arrays[1:14:2] + arrays[10:11] for y in numbers for pair in ((x, y), (y, x))]
        if name == "power":
            cases = [pair for pair in cases if not any(isinstance(x, int | float) and abs(x) > 100 for x in pair)]
    check_all(
        {repr(case): calling(ufunc, *case) for case in cases}, 16 if ROWS[name].error or "c" in ROWS[name].kinds else 0
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if "f" in row.kinds])
def test_special_values_give_numpys_warnings(name, dtype):
    ufunc, largest = getattr(np, name), np.finfo(dtype).max
    specials = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, largest, -largest, np.inf, -np.inf, np.nan]
    cases = itertools.product(specials, repeat=ufunc.nin)
    # For the rest, what NumPy raises differs from one of its loops to the next.
    if ufunc.nin == 2 and (ROWS[name].error or name in ("floor_divide", "remainder")):
        cases = (pair for pair in cases if np.isfinite(pair).all() and -largest not in pair)

    def warnings_of(operands):
        return outcome_of(lambda: ufunc(*operands))[1]

    arrays = [[np.full(3, x, dtype) for x in case] for case in cases]
    wanted = list(map(warnings_of, arrays))
    with tc.accelerate():
        for operands, unaccelerated in zip(arrays, wanted, strict=True):
            # NumPy has a few false alarms.
            want = [] if np.isfinite(outcome_of(calling(ufunc, *operands))[0]).all() else unaccelerated
            assert warnings_of(operands) == want, operands
            assert warnings_of([x.view(Subclass) for x in operands]) in (want, unaccelerated), operands


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("kind", [np.ndarray, Subclass])
def test_a_whole_exponent_gives_our_bits_and_numpys_warnings(kind, dtype):
    ordinary = np.linspace(-1.9, 1.9, 38)
    for extra, n in itertools.product([1, 0, -0.0, -np.finfo(dtype).max, np.inf, np.nan], range(-16, 17)):
        x = np.append(ordinary[abs(ordinary) > 0.6], extra).astype(dtype).view(kind)
        _, wanted = outcome_of(calling(np.power, x, n))
        with tc.accelerate(compile=False):
            result, warned = outcome_of(calling(np.power, x, n))
        assert result.tobytes() == tc.power(np.asarray(x), np.full(len(x), n, dtype)).tobytes(), (extra, n)
        assert warned == (wanted if np.isfinite(extra) and not np.isfinite(result).all() else []), (extra, n)


@pytest.mark.parametrize("size", [1, 5, 1000, 300_001])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("function", "culprit", "kind"),
    [
        (np.log, 0, "divide"),
        (np.log, -1, "invalid"),
        (np.exp, 1000, "over"),
        (np.exp, -1000, "under"),
        (np.sqrt, -1, "invalid"),
        (lambda x, out: np.divide(1, x, out=out), 0, "divide"),
        (lambda x, out: np.multiply(x, np.inf, out=out), 0, "invalid"),
        (lambda x, out: np.power(x, -2, out=out), 0, "divide"),
    ],
)
def test_one_element_anywhere_raises_and_none_does_without_it(accelerated, function, culprit, kind, dtype, size):
    for place, in_place, cls in itertools.product((0, size // 2, -1), (False, True), (np.ndarray, Subclass)):
        x = np.full(size, 2, dtype).view(cls)
        with np.errstate(all="raise"), tc.options(threads=3):
            function(x, out=None)
            x[place] = culprit
            with pytest.raises(FloatingPointError, match=kind):
                function(x, out=x if in_place else None)


def test_a_flag_that_was_raised_before_is_not_reported(accelerated):
    x = np.ones(5)
    assert operator.mul(1e308, 10.0) == np.inf
    with np.errstate(all="raise"):
        assert (x + x).sum() == 10


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("name", ROUNDED)
def test_every_form_of_call_has_our_bits(accelerated, name, dtype):
    ufunc = getattr(np, name)
    operands = [values(np.dtype(dtype), (40, 30)) + (name == "arccosh") for _ in range(ufunc.nin)]
    want = getattr(tc, name)(*operands)
    mask = RNG.random((40, 30)) < 0.5
    assert_same_bits(ufunc(*operands), want)
    assert_same_bits(ufunc(*(x[3, 4] for x in operands)), want[3, 4])
    assert_same_bits(ufunc(*(x.T[::-2] for x in operands)), want.T[::-2])
    assert_same_bits(np.asarray(ufunc(*(x.view(Subclass) for x in operands))), want)
    assert_same_bits(ufunc(*(x.astype(x.dtype.newbyteorder()) for x in operands)), want)
    assert_same_bits(ufunc(*(x.tolist() for x in operands), dtype=dtype), want)
    assert_same_bits(ufunc(*operands, out=np.zeros_like(want), where=mask), np.where(mask, want, 0))
    assert_same_bits(ufunc(*operands, out=np.zeros(want.shape, "c16")).real.astype(dtype), want)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize("name", ["multiply", "divide", "square", "absolute"])
def test_complex_arithmetic_has_our_bits(accelerated, name, dtype):
    operands = [RNG.standard_normal(2000).view("c16").astype(dtype) for _ in range(getattr(np, name).nin)]
    for cls in (np.ndarray, Subclass):
        assert_same_bits(np.asarray(getattr(np, name)(*(x.view(cls) for x in operands))), getattr(tc, name)(*operands))


def test_the_larger_zero_is_the_positive_one_on_every_machine(accelerated):
    a, b = np.array([0.0, -0.0] * 20), np.array([-0.0, 0.0] * 20)
    assert not np.signbit(np.maximum(a, b)).any()
    assert np.signbit(np.minimum(a.view(Subclass), b)).all()


@pytest.mark.parametrize("size", [7, 50_000])
@pytest.mark.parametrize("ufunc", [np.add, np.power, np.maximum, np.less])
def test_overlapping_operands_are_read_before_they_are_written(ufunc, size):
    x = RNG.uniform(0.5, 1.5, 2 * size)
    cuts = [np.s_[:size], np.s_[1 : size + 1], np.s_[::2], np.s_[1::2], np.s_[size - 1 :: -1], np.s_[:1]]

    def call(first, target, cls):
        y = x.copy().view(cls)
        ufunc(y[first], x[:size], out=y[target])
        return y

    cases = itertools.product(cuts, cuts[:-1], (np.ndarray, Subclass))
    check_all({repr(case): calling(call, *case) for case in cases})


@pytest.mark.parametrize("method", ["reduce", "accumulate"])
@pytest.mark.parametrize(("ufunc", "dtype"), [(np.multiply, "c16"), (np.divide, "c8"), (np.maximum, "f4")])
def test_a_loop_that_feeds_on_its_results_runs_in_order(ufunc, dtype, method):
    x = values(np.dtype(dtype), (20, 9)) + 0.5
    check(lambda: [getattr(ufunc, method)(x, axis) for axis in (0, 1)], 300)
    check(lambda: [ufunc.reduceat(x[0], [0, 4, 5]), ufunc.outer(x[0], x[1])], 100)


def test_a_tower_of_powers_is_taken_in_order(accelerated):
    x = RNG.uniform(0.6, 1.4, 30)
    want = np.array(list(itertools.accumulate(x, tc.power)))
    assert_same_bits(np.power.accumulate(x), want)
    assert np.power.reduce(x) == want[-1]


def test_results_lie_in_memory_as_numpys_do():
    x = RNG.random((4, 5, 6))
    layouts = [
        x,
        np.asfortranarray(x),
        x.transpose(1, 0, 2).copy().transpose(1, 0, 2),
        x[::-1],
        x[:, :1],
        x[0],
        x[:1, :, :1],
        2.0,
    ]
    check_all({(i, j): calling(np.add, a, b) for (i, a), (j, b) in itertools.product(enumerate(layouts), repeat=2)})
    check_all(
        {(i, j): calling(np.where, x > 0.5, a, b) for (i, a), (j, b) in itertools.product(enumerate(layouts), repeat=2)}
    )


X = np.linspace(1, 2, 6).reshape(2, 3)
READ_ONLY = np.broadcast_to(X, (2, 3))


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.add(X, Overriding()),
        lambda: np.exp(X, out=Overriding()),
        lambda: np.add(X, np.ones(4)),
        lambda: np.add(X, X, out=np.empty(3)),
        lambda: np.add(X, X, out=np.empty((2, 2, 3))),
        lambda: np.add(X, X, out=np.empty((2, 3), int)),
        lambda: np.add(X, X, out=np.empty((2, 3), int), casting="unsafe"),
        lambda: np.add(X, X, out=READ_ONLY),
        lambda: np.add(X[0], 1, out=np.broadcast_arrays(np.ones(3), np.ones((1, 3)))[0][0]),
        lambda: np.add(X, X, out=(None,)),
        lambda: np.add(X, X, (np.empty((2, 3)),)),
        lambda: np.add(X, X, None, None),
        lambda: np.add(1.0, 2.0, out=np.empty(())),
        lambda: np.add(np.array(1.0), 2.0),
        lambda: np.add(X),
        lambda: np.add(X, X, dtype="f4"),
        lambda: np.add(X, X, order="F"),
        lambda: np.add(X, X, where=np.ones((2, 3), bool), out=None),
        lambda: np.maximum(X, X, np.empty((2, 3))),
        lambda: np.exp(np.empty((0, 3))),
        lambda: np.exp(np.ma.array(X, mask=X > 1.5)),
        lambda: np.exp(np.asmatrix(X)),
        lambda: np.exp(X.astype(np.dtype(float, metadata={"a": 1}))).dtype.metadata,
        lambda: np.array([1, 2]) // 0,
        lambda: np.array([-128, 2], "i1") // -1,
        lambda: np.array([1, 2]) % np.array([0, 1]),
        lambda: np.array([1, 2]) ** -1,
        lambda: np.array([0.0, -0.0, -np.inf]) ** 0.5,
        lambda: np.power(np.array([0.0, -0.0, -np.inf]), 0.5),
        lambda: np.float32([1]) + 1e39,
        lambda: np.float16([1]) * 70000,
        lambda: np.array([1j, np.nan]) < 1,
        lambda: np.array(["a"]) + np.array(["b"]),
        lambda: np.array([1], "m8[s]") * 2.5,
        lambda: np.array([2, 0, 1], "u1").view(bool) & True,
        lambda: np.where(X > 1.5),
        lambda: np.where(True, 1, 2.5),
        lambda: np.where(X > 1.5, np.float32(1), 2),
        lambda: np.where(X, 1, 2),
        lambda: np.where(X > 1.5, X.astype("i1"), 300),
    ],
)
def test_an_unusual_call_is_as_in_numpy(call):
    check(call)


def test_a_subclass_keeps_its_attributes(accelerated):
    x = X.view(Subclass)
    x.note = "kept"
    assert np.exp(x).note == "kept"


def test_out_is_returned(accelerated):
    out = np.empty_like(X)
    assert np.exp(X, out) is np.add(X, X, out=out) is np.add(X, X, out=(out,)) is out


def test_operators_and_names_that_were_imported_earlier_are_reached():
    exp = np.exp
    assert calls_taken(lambda: exp(X) * 2 > X) == 3


@pytest.mark.parametrize("dtype", [object, np.longdouble, np.clongdouble])
def test_other_dtypes_are_untouched(dtype):
    x = X.astype(dtype)
    assert calls_taken(lambda: (x * x, x**x, x.sum(), x @ x.T, np.dot(x, x.T))) == 0
