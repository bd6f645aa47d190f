"""A fused function follows what it takes from outside, or refuses it."""

import collections
import dataclasses
import functools
import gc
import logging
import math
import os
import random
import secrets
import sys
import types
import weakref

import numpy as np
import pytest
from arrays import assert_same_bits

import tensorcore as tc
from tensorcore.backends.cpu.compiled import MOST_MODULES
from tensorcore.ir.llvm import jit

X = np.arange(1.0, 7.0).reshape(2, 3)

CLASSES = """
class Layer:
    shared = 2.0
    def __init__(self, rate=2.0): self.rate = rate
    def forward(self, x): return x * self.rate * self.shared
    def __call__(self, x): return self.forward(x)
    @property
    def double(self): return 2 * self.rate
    @property
    def itself(self): return self
    @staticmethod
    def fixed(x): return x * rate
    @classmethod
    def common(cls, x): return x * cls.shared
class Child(Layer):
    def forward(self, x): return super().forward(x) + 1
@dataclasses.dataclass(slots=True)
class Slots:
    rate: float = 2.0
class Attributes(dict):
    __getattr__ = dict.__getitem__
def decorated(function):
    @functools.wraps(function)
    def wrapper(*args): return function(*args)
    return wrapper
def with_cell(value):
    def change(new):
        nonlocal value
        value = new
    return (lambda x: x * value), change
rate, layer, params = 2.0, Layer(), {"rate": 2.0}
"""


def program(source):
    """The globals of a script."""
    names = {"__name__": "script", "np": np, "tc": tc}
    names |= {module.__name__: module for module in (collections, dataclasses, functools, math, os, sys, types)}
    exec(CLASSES + source, names)
    return names


@pytest.mark.parametrize(
    ("source", "change"),
    [
        ("f = lambda x: x * rate", "rate = 3.0"),
        ("f = lambda x: x.astype('i4') * rate", "rate = 2"),
        ("rate = 0.0; f = lambda x: x * rate", "rate = -0.0"),
        ("rate = np.float32(2); f = lambda x: x * rate", "rate = np.float32(3)"),
        ("rate = 2j; f = lambda x: x * rate", "rate = 3j"),
        ("f = lambda x: x * math.sqrt(rate)", "rate = 3.0"),
        ("f = lambda x: sum(x * rate for _ in range(2))", "rate = 3.0"),
        ("f, change = with_cell(2.0)", "change(3.0)"),
        ("def f(x, k=2.0): return x * k", "f.__defaults__ = (3.0,)"),
        ("def f(x, *, k=2.0): return x * k", "f.__kwdefaults__['k'] = 3.0"),
        ("def f(x, p=params): return x * p['rate']", "params['rate'] = 3.0"),
        ("def f(x): return x + 1", "f.__code__ = (lambda x: x + 2).__code__"),
        ("f = lambda x: abs(x)", "abs = np.negative"),
        ("flag = True; f = lambda x: x if flag else -x", "flag = False"),
        ("mode = 'up'; f = lambda x: x if mode.startswith('u') else -x", "mode = 'down'"),
        ("bias = None; f = lambda x: x if bias is None else x + bias", "bias = 1.0"),
        ("axes = (0,); f = lambda x: x.sum(axes)", "axes = (0, 1)"),
        ("kind = np.float32; f = lambda x: x.astype(kind)", "kind = np.dtype('f2')"),
        ("w = np.ones(3); f = lambda x: x.astype(w.dtype) / w.shape[0]", "w = np.ones(4)"),
        ("w = np.ones(3); f = lambda x: x.astype(w.dtype) / len(w)", "w = np.ones(3, 'f4')"),
        ("act = np.square; f = lambda x: act(x)", "act = np.sqrt"),
        ("g = lambda x: x + 1; f = lambda x: g(x)", "g = lambda x: x + 2"),
        ("g = lambda x: x * rate; f = lambda x: g(x)", "rate = 3.0"),
        ("g = tc.fuse(lambda x: x * rate); f = lambda x: g(x)", "rate = 3.0"),
        ("f = decorated(lambda x: x * rate)", "rate = 3.0"),
        ("def f(x, n=2): return x * rate if n == 0 else f(x, n - 1)", "rate = 3.0"),
        ("f = functools.partial(lambda c, x: x * c.rate, layer)", "layer.rate = 3.0"),
        ("f = functools.partial(lambda x, k: x * k, k=2.0)", "f.keywords['k'] = 3.0"),
        ("f = layer.forward", "layer.rate = 3.0"),
        ("f = layer.forward", "Layer.shared = 3.0"),
        ("f = layer", "layer.rate = 3.0"),
        ("f = layer", "Layer.forward = lambda self, x: -x"),
        ("layer = Child(); f = layer.forward", "layer.rate = 3.0"),
        ("f = lambda x: layer(x)", "layer = Layer(3.0)"),
        ("f = lambda x: x * layer.double", "layer.rate = 3.0"),
        ("f = lambda x: x * layer.itself.rate", "layer.rate = 3.0"),
        ("f = lambda x: Layer.fixed(x)", "rate = 3.0"),
        ("f = lambda x: layer.common(x)", "Layer.shared = 3.0"),
        ("f = lambda x: Layer(rate)(x)", "Layer.shared = 3.0"),
        ("c = Slots(); f = lambda x: x * c.rate", "c.rate = 3.0"),
        ("c = Attributes(rate=2.0); f = lambda x: x * c.rate", "c['rate'] = 3.0"),
        ("c = types.ModuleType('c'); c.rate = 2.0; f = lambda x: x * c.rate", "c.rate = 3.0"),
        ("c = types.SimpleNamespace(a=[params]); f = lambda x: x * c.a[0]['rate']", "params['rate'] = 3.0"),
        ("f = lambda x: x * getattr(layer, 'rate')", "layer.rate = 3.0"),
        ("name = 'other'; f = lambda x: x * getattr(layer, name, 1)", "layer.other = 3.0"),
        ("def f(x):\n c = layer\n return x * c.rate", "layer.rate = 3.0"),
        ("g = lambda x, c: x * c.rate; f = lambda x: g(x, layer)", "layer.rate = 3.0"),
        ("g = lambda: layer; f = lambda x: x * g().rate", "layer.rate = 3.0"),
        ("g = lambda x, rate: x * rate; f = lambda x: g(x, **params)", "params['rate'] = 3.0"),
        ("f = lambda x: x * params['rate']", "params['rate'] = 3.0"),
        ("f = lambda x: x * params.get('other', 1.0)", "params['other'] = 3.0"),
        ("key = 'rate'; f = lambda x: x * params[key]", "params['rate'] = 3.0"),
        ("f = lambda x: x * sum(params.values())", "params['other'] = 3.0"),
        ("c = collections.UserDict(params); f = lambda x: x * c['rate']", "c['rate'] = 3.0"),
        ("terms = [1.0, 2.0]; f = lambda x: sum(c * x**k for k, c in enumerate(terms))", "terms[1] = 3.0"),
        ("layers = [layer]\ndef f(x):\n for one in layers: x = one(x)\n return x", "layer.rate = 3.0"),
        ("layers = [layer]\ndef f(x):\n for one in layers: x = one(x)\n return x", "layers.append(layer)"),
        ("layer.w = np.ones(3); f = lambda x: x * layer.w[0]", "layer.w[0] = 3"),
        ("layer.w = np.ones(10**6); f = lambda x: x * layer.w[0]", "layer.w[0] = 3"),
        ("layer.rate = np.array(2.0); f = layer.forward", "layer.rate[...] = 3"),
        ("layer.w = tc.ones(3); f = lambda x: x * float(layer.w.sum())", "layer.w[0] = 3"),
        ("w = np.ones(3); g = lambda x: x / w.sum(); f = lambda x: g(x)", "w[0] = 3"),
        ("ws = [np.ones(3)]; f = lambda x: x * sum(w[0] for w in ws)", "ws[0][0] = 3"),
        ("ws = collections.UserList([1.0]); f = lambda x: x * sum(ws)", "ws[0] = 3.0"),
        ("ws = memoryview(np.ones(3)); f = lambda x: x * sum(ws)", "ws[0] = 3.0"),
        ("ws = np.ctypeslib.as_ctypes(np.ones((2, 2))); f = lambda x: x * sum(map(sum, ws))", "ws[0][0] = 3.0"),
        ("layer.w = np.ones(10**6); f = lambda x: x * getattr(layer, 'other', 1)", "layer.other = 3.0"),
        ("layer.w = np.ones(10**6); f = lambda x: x if hasattr(layer, 'other') else -x", "layer.other = 3.0"),
        ("def f(x):\n from sys import _rate\n return x * _rate", "sys._rate = 3.0"),
    ],
)
def test_a_change_outside_is_seen_by_the_next_call(source, change, monkeypatch):
    monkeypatch.setattr(sys, "_rate", 2.0, raising=False)
    names = program(source)
    function = names["f"]
    fused = tc.fuse(function)
    before = fused(X)
    assert_same_bits(before, function(X))
    program_before = next(iter(fused._programs.values()))
    fused(X)
    assert list(fused._programs.values()) == [program_before]
    exec(change, names)
    assert function(X).tobytes() != before.tobytes()
    for x in (X, X[None]):
        assert_same_bits(fused(x), function(x))


def test_what_does_not_matter_causes_no_trace():
    traces, calls, log = [], 0, logging.getLogger(__name__)
    state = types.SimpleNamespace(rate=math.nan, step=0, calls=0, counts=[0])
    params = collections.defaultdict(float, rate=2.0, step=0)

    def function(x):
        nonlocal calls
        calls += 1
        state.calls += 1
        state.counts[0] += 1
        traces.append(None)
        log.debug("tracing")
        return x * state.rate * params["rate"] * params.get("rate") if x.ndim else params["absent"]

    fused = tc.fuse(function)
    for step in range(3):
        state.step = params["step"] = step
        state.rate, params["rate"] = float("nan"), float("2")
        fused(X)
    assert (len(traces), calls, state.calls, state.counts) == (1, 1, 1, [1])
    assert "absent" not in params


def test_a_function_that_advances_its_own_number_gives_the_unfused_answers():
    step = 0

    def function(x):
        nonlocal step
        step += 1
        return x * step

    fused = tc.fuse(function)
    assert [fused([1.0]).item() for _ in range(3)] == [1, 2, 3]


def test_a_number_that_changes_at_every_call_leaves_nothing_behind():
    rate = 0
    fused, x = tc.fuse(lambda x: x + rate), np.zeros(1)
    fused(x)
    guards, engines = len(fused._guards), len(jit._engines)
    for rate in range(MOST_MODULES + 40):
        assert fused(x) == rate
    assert (len(fused._programs), len(fused._schedules), len(fused._guards)) == (1, 1, guards)
    assert len(jit._engines) <= engines + MOST_MODULES + 1


def test_guards_do_not_keep_an_object_alive():
    layer = program("")["Layer"]()
    layer.fused = tc.fuse(layer.forward)
    layer.fused(X)
    alive = weakref.ref(layer)
    del layer
    gc.collect()
    assert alive() is None


def test_explain_shows_the_present_number(capsys):
    rate = 0.125
    fused = tc.fuse(lambda x: x * rate)
    fused(X)
    rate = 0.375
    fused.explain(X)
    assert "0.375" in capsys.readouterr().out


@pytest.mark.parametrize(
    "source",
    [
        "def f(x, w=np.ones(3)): return x * w[0]",
        "def f(x, *, w=np.ones(3)): return x * w.sum()",
        "f = functools.partial(lambda x, w: x * w[0], w=np.ones(3))",
        "f = functools.partial(lambda w, x: x * w[0], np.ones(3))",
        "layer.w = np.ones(10**6); f = lambda x: x * layer.w.mean()",
    ],
)
def test_a_number_from_an_array_is_refused(source):
    with pytest.raises(TypeError, match=r"w', a captured ndarray.*pass the array as an argument"):
        tc.fuse(program(source)["f"])(X)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("layer.rate = np.ones(3); f = layer.forward", "self.rate"),
        ("layer.w = np.ones(3); f = lambda x: x * layer.w[None]", "layer.w"),
        ("layer.w = tc.ones(3); f = lambda x: x * layer.w", "layer.w"),
        ("w = [1.0, 2.0, 3.0]; f = lambda x: x * w", "w"),
    ],
)
def test_a_whole_array_from_outside_is_refused_by_its_name(source, name):
    with pytest.raises(TypeError, match=f"uses '{name}.*, a captured .*would go stale"):
        tc.fuse(program(source)["f"])(X)


@pytest.mark.parametrize(
    "source",
    [
        "ws = [large]; f = lambda x: x * sum(w[0] for w in ws)",
        "ws = ((tc.asarray(large),),); f = lambda x: x * sum(float(w.sum()) for row in ws for w in row)",
        "ws, key = {'w': large}, 'w'; f = lambda x: x * ws[key].mean()",
        "ws = [np.array([[1.0], None], object)]; f = lambda x: x * sum(w[0][0] for w in ws)",
        "layer.w, name = large, 'w'; f = lambda x: x * getattr(layer, name)[0]",
        "layer.w1, k = large, '1'; f = lambda x: x * getattr(layer, 'w' + k)[0]",
        "total = large.sum; f = lambda x: x * total()",
        "f = functools.partial(lambda *args: args[1] * args[0][0], large)",
    ],
)
def test_an_array_that_cannot_be_checked_is_refused_however_it_is_reached(source):
    with pytest.raises(TypeError, match=r"cannot be checked for changes; pass the array as an argument"):
        tc.fuse(program(f"large = np.ones(10**6); {source}")["f"])(X)


def test_a_default_array_is_refused_only_by_the_calls_that_use_it():
    fused = tc.fuse(lambda x, w=X: x * w.sum())
    assert_same_bits(fused(X, X), X * 21)
    assert_same_bits(fused(X, w=X), X * 21)
    with pytest.raises(TypeError, match="'w'"):
        fused(X)


@pytest.mark.parametrize(("library", "kind"), [("torch", "Tensor"), ("pandas", "Series")])
def test_a_number_from_another_librarys_array_is_refused(require, library, kind):
    w = getattr(require(library), kind)([1.0, 2.0])
    holder = types.SimpleNamespace(w=w)

    def first(c):
        return float(c.w[0])

    for function in (lambda x: x * float(w[0]), lambda x: x * float(holder.w.sum()), lambda x: x * first(holder)):
        with pytest.raises(TypeError, match=f"w', a captured {kind}"):
            tc.fuse(function)(X)
    listed = [w]
    with pytest.raises(TypeError, match=f"a captured {kind}.*cannot be checked"):
        tc.fuse(lambda x: x * sum(float(one[0]) for one in listed))(X)
    assert_same_bits(tc.fuse(lambda x: x * w.shape[0] * len(holder.w))(X), X * 4)


def test_a_torch_modules_numbers_are_followed_and_its_draws_refused(require):
    torch = require("torch")

    class Scale(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.rate, self.unused = 2.0, torch.nn.Linear(2, 2)

        def forward(self, x):
            return x * self.rate

    module = Scale()
    fused = tc.fuse(module)
    assert_same_bits(fused(X), X * 2)
    module.rate = 3.0
    assert_same_bits(fused(X), X * 3)
    with pytest.raises(TypeError, match="random number"):
        tc.fuse(lambda x: x * torch.rand(()).item())(X)


GENERATOR, LEGACY, PYTHONS = np.random.default_rng(0), np.random.RandomState(0), random.Random(0)


def noise(generator):
    return generator.normal()


def imports_its_own(x):
    import random

    return x * random.random()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + np.random.normal(),  # noqa: NPY002
        lambda x: x + np.random.sample(),  # noqa: NPY002
        lambda x: x + np.random.default_rng().normal(),
        lambda x: x + np.random.Generator(np.random.PCG64()).normal(),
        lambda x: x + GENERATOR.normal(),
        lambda x: x + LEGACY.rand(),
        lambda x: x + noise(GENERATOR),
        lambda x, draw=GENERATOR.random: x + draw(),
        lambda x: x + random.random(),
        lambda x: x if random.choice([True, False]) else -x,
        lambda x: x + PYTHONS.gauss(),
        lambda x: x + random.Random().random(),
        lambda x: x + random.SystemRandom().random(),
        lambda x: x + secrets.randbelow(5),
        lambda x: x + os.urandom(1)[0],
        imports_its_own,
    ],
)
def test_a_random_draw_is_refused(function):
    fused = tc.fuse(function)
    for _ in range(2):
        with pytest.raises(TypeError, match=r"draws a random number.*pass it as an argument"):
            fused(X)


def test_a_draw_by_scipy_is_refused(require):
    stats = require("scipy.stats")
    with pytest.raises(TypeError, match="random number"):
        tc.fuse(lambda x: x + stats.norm.rvs())(X)
    assert_same_bits(tc.fuse(lambda x: x * stats.norm.ppf(0.9))(X), X * stats.norm.ppf(0.9))


def test_a_draw_that_is_seeded_or_not_reached_is_allowed():
    training = False

    def function(x):
        return x * GENERATOR.random() if training else x * np.random.default_rng(1).random()

    fused = tc.fuse(function)
    assert_same_bits(fused(X), function(X))
    training = True
    with pytest.raises(TypeError, match="through 'GENERATOR'"):
        fused(X)
