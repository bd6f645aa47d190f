"""Every row of the table of elementwise operations keeps its promises, and has one set of bits wherever it runs."""

import operator

import numpy as np
import pytest
from arrays import DTYPES, LAYOUTS, assert_same_bits
from conformance.cases import (
    ELEMENTWISE,
    LEAST_SCALE,
    calls_of,
    exact_answer,
    is_supported,
    numpys_answer,
    operands_for,
    worst_ulp,
)

import tensorcore as tc
from tensorcore.spec.operations import OPERATIONS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
rows = pytest.mark.parametrize("name", ELEMENTWISE)


def spellings(name):
    row = OPERATIONS[name]
    yield from (getattr(tc, alias) for alias in row.public_names)
    if row.in_numpy:
        yield getattr(np, name)
    if row.operator:
        yield getattr(operator, row.operator)


def check_spellings(name, operands, place):
    want, placed = getattr(tc, name)(*operands), list(map(place, operands))
    for function in spellings(name):
        got = function(*placed)
        assert (type(got), got.device) == (type(placed[0]), placed[0].device)
        assert_same_bits(got.read(), want)


def all_rows_at_once(dtype):
    """A fused function with a result for each row, its arguments, and the eager results."""
    calls = {name: operands for name in ELEMENTWISE for operands in calls_of(name, [dtype])}
    distinct = {x.tobytes(): x for operands in calls.values() for x in operands}

    def function(*arguments):
        given = dict(zip(distinct, arguments, strict=True))
        return tuple(getattr(tc, name)(*(given[key] for key in keys)) for name, keys in wiring)

    wiring = [(name, [x.tobytes() for x in operands]) for name, operands in calls.items()]
    return tc.fuse(function), list(distinct.values()), {name: getattr(tc, name)(*calls[name]) for name in calls}


def check_results(results, wanted):
    for got, (name, want) in zip(results, wanted.items(), strict=True):
        try:
            assert_same_bits(got, want)
        except AssertionError as error:
            error.add_note(name)
            raise


@rows
def test_it_has_numpys_types_and_its_stated_accuracy(name):
    row, calls = OPERATIONS[name], calls_of(name)
    assert {"f" if x[-1].dtype.kind == "V" else x[-1].dtype.kind for x in calls} >= set(row.kinds)
    for operands in calls:
        got, want = getattr(tc, name)(*operands), numpys_answer(name, operands)
        assert got.dtype == want.dtype
        if operands[-1].dtype.kind == "c" and got.dtype != bool:
            ordinary = np.isfinite(want)
            np.testing.assert_allclose(got[ordinary], want[ordinary], rtol=8 * np.finfo(got.dtype).eps)
        elif row.error and got.dtype.kind not in "biu":
            bound = {2: 0.51, 4: row.error[0], 8: row.error[1]}[got.itemsize]
            exact = exact_answer(name, [x.astype(got.dtype) for x in operands])
            assert worst_ulp(got, exact, LEAST_SCALE.get(name, 0)) <= bound
        elif name in ("maximum", "minimum", "clip"):  # Which zero NumPy takes depends on the CPU.
            np.testing.assert_array_equal(got.astype("f8"), want.astype("f8"))
            assert_same_bits(got[got != 0], want[got != 0])
        else:
            assert_same_bits(got, want)


@rows
def test_a_dtype_that_it_lacks_is_a_type_error_that_names_it(name):
    function, arity = getattr(tc, name), OPERATIONS[name].arity
    for dtype in [*DTYPES, np.dtype("m8[s]"), np.dtype(np.longdouble)]:
        operands = [np.ones(2, dtype)] * arity
        if dtype not in DTYPES or not is_supported(function, *operands):
            with pytest.raises(TypeError, match=f"{name}.*{dtype.name.partition('[')[0]}"):
                function(*operands)


@rows
def test_it_has_the_same_bits_on_every_instruction_set_and_layout(name, instruction_set):
    function = getattr(tc, name)
    for operands in calls_of(name):
        want = function(*operands, backend="portable")
        for layout in ("c", "sliced", "unaligned", "swapped"):
            assert_same_bits(function(*map(LAYOUTS[layout], operands)), want)
        for length in (1, 3, 17, 65):
            assert_same_bits(function(*(x[-length:] for x in operands)), want[-length:])
        for k, x in enumerate(operands):
            single, repeated = [*operands], [*operands]
            single[k], repeated[k] = x[-1], np.full_like(x, x[-1])
            assert_same_bits(np.broadcast_to(function(*single), x.shape), function(*repeated))


@rows
def test_every_spelling_runs_it_on_a_tensor(name):
    for operands in calls_of(name):
        check_spellings(name, operands, tc.asarray)


@rows
def test_every_spelling_runs_it_on_shards(name, two_workers):
    for operands in calls_of(name):
        check_spellings(name, operands, lambda x: tc.shard(x, two_workers))


@rows
def test_every_spelling_runs_it_on_a_gpu(name, gpu):
    operands = operands_for(name, np.dtype("f4" if "f" in OPERATIONS[name].kinds else "i4"))
    check_spellings(name, operands, lambda x: tc.asarray(x, device=gpu))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_all_have_their_eager_bits_when_fused(dtype, engine):
    fused, arguments, wanted = all_rows_at_once(dtype)
    check_results(fused(*arguments), wanted)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_all_have_their_eager_bits_when_fused_on_a_gpu(dtype, gpu):
    fused, arguments, wanted = all_rows_at_once(dtype)
    check_results([x.read() for x in fused(*(tc.asarray(x, device=gpu) for x in arguments))], wanted)
