"""Copies, indexing and scans give all that NumPy's do: bits, layout, ownership, warnings and errors."""

import collections
import itertools
import os
import random

import numpy as np
import pytest
from accelerator.observing import Subclass, calls_taken, outcome_of

import tensorcore as tc
from tensorcore.accelerator import switch

CODES = "dddfflliIbB?FDeqHL"
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e300, 1e-300, 1e38]
NUMBERS = [
    0,
    1,
    -1,
    300,
    2**40 + 1,
    2**70,
    1.5,
    -0.0,
    1e300,
    1e-50,
    np.nan,
    True,
    2j,
    np.float32(2),
    np.int64(300),
    "1",
]


class Cases:
    """Each method makes a call from its seed alone, and returns the result with whatever it may have written to."""

    def __init__(self, seed):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.pick = self.random.choice

    def shape(self):
        ndim = self.pick([1, 1, 2, 2, 2, 3, 4])
        most = int(self.pick([30, 600, 3000, 3000, 40_000, 200_000]) ** (1 / ndim)) + 1
        return tuple(
            self.pick([0, 1, 1, 2, 3, 3] + [self.random.randint(most // 2, 2 * most)] * 16) for _ in range(ndim)
        )

    def array(self, shape=None, code=None):
        shape, dtype = self.shape() if shape is None else shape, np.dtype(code or self.pick(CODES))
        order = self.random.sample(range(len(shape)), len(shape)) if self.rarely(3) else range(len(shape))
        steps = [self.pick([2, -1, 3]) if self.rarely(8) else 1 for _ in shape]
        base = self.rng.uniform(0.5, 1.5, [shape[i] * abs(steps[i]) for i in order])
        if dtype.kind in "fc" and base.size and self.rarely(4):
            base.flat[self.rng.integers(0, base.size, 3)] = self.random.choices(SPECIAL, k=3)
        with np.errstate(all="ignore"):
            base = base > 1 if dtype.kind == "b" else base * (1 + 0.5j) if dtype.kind == "c" else base
            base = (base * 999 - 800).astype("l").astype(dtype) if dtype.kind in "iu" else base.astype(dtype)
        x = np.asarray(base).transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]
        if self.rarely(25) and x.ndim:
            return np.broadcast_to(x[:1], shape)
        return x.view(Subclass) if self.rarely(40) else x.view(x.dtype.newbyteorder()) if self.rarely(60) else x

    def rarely(self, once_in):
        return self.random.randrange(once_in) == 0

    def axis(self, x):
        return x.ndim if self.rarely(30) else self.random.randrange(-x.ndim, x.ndim)

    def mask(self, shape):
        marks = self.rng.random(shape) < self.pick([0, 0.01, 0.5, 0.5, 0.97, 1])
        marks = np.sort(marks, axis=-1) if self.rarely(5) else marks
        return (
            (marks * np.uint8(130)).view(bool)
            if self.rarely(8)
            else np.asfortranarray(marks)
            if self.rarely(12)
            else marks
        )

    def indices(self, length, shape=None):
        shape = self.pick([(5,), (700,), (30, 4), (0,), ()]) if shape is None else shape
        places = np.array(self.rng.integers(-length, max(length, 1), shape))
        if places.size and self.rarely(12):
            places.flat[-1] = self.pick([length, -length - 1, 2**63 - 1, -(2**63)])
        return places.astype(self.pick("llllliqbBHIL"))

    def value_for(self, x, shape):
        if self.rarely(3):
            return self.pick(NUMBERS)
        shape = tuple(1 if self.rarely(10) else n + self.rarely(40) for n in shape)
        return self.array(shape[self.rarely(5) :], None if self.rarely(3) else x.dtype.char)

    def slice_of(self, length):
        def end():
            return (
                None if self.rarely(2) else self.pick([int, int, np.intp])(self.random.randint(-length - 2, length + 2))
            )

        step = self.pick([None] * 9 + [1, 2, -1, -3, 2**70, -(2**63), 2**63 - 1, 0])
        return end() if self.rarely(5) else slice(end(), end(), step)

    def copy(self):
        x, dtype, order = (
            self.array(),
            self.pick([*CODES, float, "f4", np.int32, np.dtype("f8"), "U3"]),
            self.pick("CFKA"),
        )
        calls = [
            x.copy,
            x.ravel,
            x.flatten,
            lambda: x.copy(order),
            lambda: np.copy(x),
            lambda: x.astype(dtype),
            lambda: x.astype(dtype, order=order, copy=False),
            lambda: np.array(x, dtype, order=order),
            lambda: np.ascontiguousarray(x),
            lambda: np.asfortranarray(x, dtype=dtype),
            lambda: np.repeat(x, self.pick([0, 1, 2, 3, -1]), self.pick([None, self.axis(x)])),
            lambda: np.roll(x, self.random.randint(-300, 300), self.pick([None, self.axis(x), self.axis(x)])),
        ]
        result = self.pick(calls)()
        return result, np.may_share_memory(result, x)

    def reshape(self):
        x = self.array(self.pick([(24, 30, 40), (200, 120), (8, 1, 60, 50)]))
        shape = self.pick(
            [(-1,), (x.shape[0], -1), (-1, x.shape[-1]), (2, -1, 5), x.shape[::-1], (-1, -1), (7, -1), (-2, 4)]
        )
        result = x.reshape(*shape) if self.rarely(2) else np.reshape(x, shape, order=self.pick("CCCF"))
        return result, np.may_share_memory(result, x)

    def concatenate(self):
        first = self.array()
        if self.rarely(3):
            return np.stack([first, *(self.array(first.shape, first.dtype.char) for _ in range(2))], self.axis(first))
        axis, parts = self.axis(first), [first]
        for _ in range(self.pick([0, 1, 1, 4])):
            shape = [self.pick([0, 1, 7, n]) if i == axis % first.ndim else n for i, n in enumerate(first.shape)]
            parts.append(self.array(shape[self.rarely(30) :], None if self.rarely(20) else first.dtype.char))
        return np.concatenate(parts, axis)

    def assign(self):
        x = self.array()
        key = [self.slice_of(n) for n in x.shape[: self.random.randint(0, x.ndim)]]
        while self.rarely(4):
            key.insert(self.random.randint(0, len(key)), self.pick([..., ..., ..., None, 0]))
        key = key[0] if len(key) == 1 else tuple(key)
        try:
            part = np.asarray(x[key])
        except (IndexError, ValueError):
            part = x
        value = self.value_for(x, part.shape)
        if self.rarely(5) and part.ndim == x.ndim:
            value = self.pick([x, x, np.flip(x)])[tuple(self.pick([slice(n), slice(-n, None)]) for n in part.shape)]
        if self.rarely(5):
            return x, outcome_of(lambda: np.copyto(part, value, **self.pick([{}, {"casting": "unsafe"}])))
        return x, outcome_of(lambda: x.__setitem__(key, value))

    def masked(self):
        x = self.array()
        mask = self.mask(tuple(n + self.rarely(40) for n in x.shape[: self.random.randint(1, x.ndim)]))
        key = (mask, *[slice(None)] * self.pick([0, 1, 2])) if self.rarely(5) else mask
        chosen = x[key]

        def write():
            x[key] = self.value_for(x, chosen.shape)

        return chosen, outcome_of(write), x

    def gather(self):
        x = self.array()
        if self.rarely(3):
            axis = None if self.rarely(3) else self.random.randrange(x.ndim)
            return np.take(x, self.indices(x.size if axis is None else x.shape[axis]), axis)
        key = [self.indices(x.shape[0])]
        key += [self.indices(n, key[0].shape) for n in x.shape[1 : self.random.randint(1, x.ndim)]]
        if x[(0,) * len(key) if x.size else ...].size * key[0].size > 3_000_000:
            key = [places[:5] for places in key]
        return x[(*key, slice(None))] if self.rarely(5) else x[tuple(key)] if key[1:] else x[key[0]]

    def scan(self):
        x = self.array()
        ufunc = self.pick([np.add, np.add, np.multiply, np.maximum, np.minimum])
        if x.dtype.kind == "c":
            ufunc = np.add  # The bits of a complex multiplication are ours.
        options = self.pick(
            [{}, {}, {}, {"dtype": self.pick("dfli")}, {"out": x}, {"out": self.array(x.shape, self.pick("dl"))}]
        )
        if ufunc.identity is None and x.dtype.kind == "f" and x.flags.writeable:
            x[x == 0] = 0  # NumPy leaves the choice between the zeros to the CPU.
        if ufunc is np.add and self.rarely(2):
            return x.cumsum(self.pick([None, self.axis(x)]), **options)
        return ufunc.accumulate(x, self.axis(x), **options), x

    def ufunc(self):
        ufunc = self.pick([np.add, np.subtract, np.divide, np.less, np.logical_and, np.bitwise_or, np.copysign])
        a = self.array(code=self.pick("ddfflibB?"))
        if self.rarely(3):
            return ufunc.outer(
                a[..., :9] if a.size < 9999 else self.array((4,), "f"), self.array(self.pick([(40,), (5, 3), ()]), "d")
            )
        b = (
            self.pick([0, 2.5, 100])
            if self.rarely(4)
            else self.array(a.shape[self.rarely(6) :], self.pick([a.dtype.char, "d", "i"]))
        )
        out = self.pick([a, self.array(a.shape), self.array(a.shape, "d")])
        options = self.pick([{"out": out}, {"out": out, "where": self.mask(a.shape)}, {"dtype": self.pick("dfli?")}])
        return outcome_of(lambda: ufunc(a, b, **options)), out


def described(x):
    if isinstance(x, tuple | list):
        return [described(part) for part in x]
    if not isinstance(x, np.ndarray):
        return repr(x)
    strides = [stride for stride, length in zip(x.strides, x.shape, strict=True) if length > 1 and x.size]
    values = np.array(x, x.dtype.newbyteorder("="), order="C", subok=False).ravel()
    if x.dtype.kind in "fc":
        parts = values.view(values.real.dtype)
        parts[np.isnan(parts)] = np.nan
    return (
        type(x),
        x.dtype.char,
        x.dtype.str,
        x.shape,
        strides,
        x.flags.owndata,
        x.flags.writeable,
        hash(values.tobytes()),
    )


@pytest.mark.parametrize(
    ("family", "hooks"),
    [
        ("copy", "copy astype array ravel flatten ascontiguousarray asfortranarray repeat roll"),
        ("reshape", "reshape"),
        ("concatenate", "concatenate"),
        ("assign", "assignment copyto"),
        ("masked", "indexing assignment"),
        ("gather", "indexing take"),
        ("scan", "accumulate"),
        ("ufunc", "outer"),
    ],
)
def test_random_calls_are_as_in_numpy(family, hooks):
    seeds = range(int(os.environ.get("MOVE_SEEDS", 500)))

    def outcomes():
        for seed in seeds:
            with np.errstate(all=["warn", "warn", "raise"][seed % 3]):
                yield outcome_of(getattr(Cases(seed), family))

    wanted, taken = [described(outcome) for outcome in outcomes()], collections.Counter()
    with tc.accelerate(compile=False), tc.options(threads=3):
        taken.subtract({hook.name: hook.taken for hook in switch.hooks() if hook.name in hooks.split()})
        got = []
        for outcome in outcomes():
            got.append(described(outcome))
        taken.update({hook.name: hook.taken for hook in switch.hooks() if hook.name in hooks.split()})
    assert [(seed, *pair) for seed, *pair in zip(seeds, got, wanted, strict=True) if pair[0] != pair[1]][:3] == []
    assert set(+taken) == set(hooks.split())


def test_a_copy_too_large_for_the_cache_is_whole(accelerated):
    x, out = np.arange(2_300_001.0), np.ones(2_300_004)
    out[1:-2] = x
    assert out.tobytes() == b"".join([np.ones(1).tobytes(), x.tobytes(), np.ones(2).tobytes()])


@pytest.mark.parametrize("distance", [0, 1, 8, 31, 32, 4095])
def test_a_row_is_copied_whole_wherever_it_lies_in_its_page(accelerated, distance):
    memory = np.random.default_rng(distance).integers(0, 256, 3 * 4096, "u1")
    wanted = bytearray(memory.tobytes())
    place = slice(4096 + distance, 4096 + distance + 3001)
    memory[place] = memory[:3001]
    wanted[place] = wanted[:3001]
    assert memory.tobytes() == wanted


def test_a_subclass_that_is_made_meanwhile_indexes_as_ever_afterwards():
    with tc.accelerate():

        class Later(np.ndarray):
            pass

    x = np.arange(4).view(Later)
    x[x > 1] = 7
    x[:1] = 5
    assert (type(x[np.array([0, 3])]), x.tolist()) == (Later, [5, 1, 7, 7])


def test_an_element_cannot_be_deleted(accelerated):
    with pytest.raises(ValueError, match="cannot delete"):
        del np.ones(3)[:2]


@pytest.mark.parametrize(
    ("name", "code"),
    [*itertools.product(["logaddexp", "hypot", "power", "arctan2"], "fd"), *itertools.product(["multiply"], "FD")],
)
def test_steps_that_wait_for_each_other_have_the_bits_of_whole_arrays(accelerated, name, code):
    x = np.random.default_rng(0).uniform(0.6, 1.4, 300)
    x = (x * np.exp(1j * x) if code in "FD" else x).astype(code)
    ufunc = getattr(np, name)
    running = ufunc.accumulate(x)
    assert running[1:].tobytes() == ufunc(running[:-1], x[1:]).tobytes()
    assert name == "multiply" or ufunc.reduce(x) == running[-1]


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.power.accumulate([1e200, 2.0, 0.0]),
        lambda: np.power.reduce([-2.0, 0.5, 3.0]),
        lambda: np.multiply.accumulate(np.array([1e200, 1e200j, 1e200j])),
        lambda: np.log(np.array([0.0, -1, 2, 0]), np.ones(4), where=np.array([False, True, False, False])),
        lambda: np.log(
            np.array([0.0, -1, 1, 0]).view(Subclass), np.ones(4), where=np.array([True, False, True, False])
        ),
    ],
)
def test_they_warn_as_numpy_does(call):
    wanted = outcome_of(call)[1]
    with tc.accelerate():
        assert outcome_of(call)[1] == wanted != []


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 1])
def test_a_function_with_a_mask_has_the_bits_that_it_has_without(share):
    rng = np.random.default_rng(0)
    x, mask, out = rng.random(70_001), rng.random(70_001) < share, np.full(70_001, 7.0)
    assert calls_taken(lambda: np.exp(x, out=out, where=mask)) == 1
    assert out.tobytes() == np.where(mask, tc.exp(x), 7.0).tobytes()


@pytest.mark.parametrize("initial", [0, 1, -3, 200, 0.0, -0.0, 2.5, -np.inf, 2**70, 1e300])
@pytest.mark.parametrize("name", ["sum", "prod", "max", "min"])
def test_a_reduction_starts_from_initial_as_numpys_does(name, initial):
    arrays = [np.array([[1, 2, 3], [4, 1, 2]], code) for code in "?bBlefd"] + [np.array([-0.0, -0.0])] * (name == "sum")
    calls = [
        lambda x=x, options=options: getattr(x, name)(initial=initial, **options)
        for x in arrays
        for options in ({}, {"axis": 0}, {"where": x > 1})
    ]
    wanted = [described(outcome_of(call)) for call in calls]
    with tc.accelerate():
        assert [described(outcome_of(call)) for call in calls] == wanted


@pytest.mark.parametrize(
    "values", [np.array([1.5e19 + 9e18j, 1.5e19 + 1.35e19j], "F"), [1.1e154 + 8e153j] * 2, [complex(1, np.inf), 1 + 1j]]
)
def test_a_complex_product_raises_only_the_flags_of_its_own_parts(values, accelerated):
    with np.errstate(all="raise"):
        assert not np.isnan(np.cumprod(values)).any()


@pytest.mark.parametrize("value", [np.float64(1e300), np.array(1e300)])
def test_a_scalar_whose_cast_raises_is_not_stored(value, accelerated):
    x = np.zeros(4, "f")
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        x[...] = value
    assert not x.any()


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.ones((3, 4)).T.sum(()),
        lambda: np.ones((3, 4, 5)).T.sum(0, where=np.ones((5, 4, 3), bool)),
        lambda: np.ones((3, 4, 5)).T.sum(0, where=np.ones((3, 4, 5), bool).T),
        lambda: np.ones((3, 4, 5)).T.max(1, initial=0, where=np.ones(3, bool)),
        lambda: np.add.reduce(np.array([2.5, 3]), initial=0.5, out=np.zeros((), int)),
    ],
)
def test_rare_reductions_have_numpys_values_and_layouts(call):
    wanted = call()
    with tc.accelerate():
        assert (call().strides, call().tolist()) == (wanted.strides, wanted.tolist())
