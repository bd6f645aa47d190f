"""Loops become machine code, and a program cannot tell."""

import concurrent.futures
import gc
import signal
import sys
import threading
import types
import weakref

import numpy as np
import pytest
from source_programs import all_guards, needs_compiling

pytestmark = needs_compiling

X = np.random.default_rng(0).random(12) + 0.5
HELPERS = """
def force(x, k=2):
    return -k * math.sin(x)
def swap(x, i, j):
    x[i], x[j] = x[j], x[i]
"""
COMPILED = [
    "for i in range(1, n): x[i] -= x[i - 1] / 3",
    "for i, (a, b) in enumerate(zip(x, x[::-1]), 1): s += i * a * b",
    "for a in x: s = max(s, abs(a - 1)) + min(int(a), len(x)) + float(n)",
    "while s < 20: s += math.exp(-s) + 1",
    "for i in range(n):\n        if i % 2: continue\n        if i > 8: break\n        s += force(x[i])",
    "for i in reversed(range(n - 1)): swap(x, i, i + 1)",
    "for i in range(n - 2): x[i] = x[i : i + 3] @ x[:3] / x[i : i + 3].sum() + np.max(x[:i + 1] * 2)",
    "for i in range(n): x[i] = np.linalg.norm(x[i:] - 1)",
    "for i in range(n): x = x - 0.1 * x / np.sqrt(x @ x)",
    "for i in range(n): s = s * complex(x[i], 1) + 1j",
    "for i in range(n): s = (s * 31 + i ^ 5) % 1000 >> 1",
]


def function_of(loop, parameters="x, n, s"):
    return f"{HELPERS}\ndef f({parameters}):\n    {loop}\n    return locals()\n"


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("loop", COMPILED)
def test_these_are_compiled(program, loop, dtype):
    assert "Loop" in program(function_of(loop)).check(X.astype(dtype), len(X), 0).compiled()


@pytest.mark.parametrize("dtype", "?bBhHiIqQefdFD")
def test_every_type_of_scalar_promotes_wraps_and_warns_as_numpys_do(program, dtype):
    x = (X * 80).astype(np.dtype(dtype).str)
    made = program(function_of("for i in range(n): s = x[i] * x[i - 1] + x[0]; x[i] = s"))
    assert "Loop" in made.check(x, len(x), 0).compiled()


LATE_TROUBLE = [
    "for i in range(n): s = s * 1_000_003 + i",
    "for i in range(n): s = s + 1 if i < 9 else s / 2",
    "for i in range(n + 1): x[i] += 1",
    "for i in range(n): x[i] = s = 1 / (9 - i)",
    "for i in range(n): x[i] = x[i] / (9 - i)",
    "for i in range(n): x[i] = math.sqrt(9 - i)",
    "for i in range(n): x[i] = np.log(9.0 - i)",
    "for i in range(n): x[:3] *= 1e40",
    "for i in range(n):\n        if i == 9: s = later\n        if i == 10: later = 1",
    "for i in range(n):\n        x[i] = i\n        if i == 9: raise KeyError(i)",
    "for i in range(n):\n        for j in range(i):\n            if i + j == 12: s = str(j)\n            x[j] += 1",
]


@pytest.mark.parametrize("action", ["always", "error"])
@pytest.mark.parametrize("loop", LATE_TROUBLE)
def test_python_takes_over_where_trouble_comes(program, loop, action):
    assert "Loop" in program(function_of(loop)).check(X, len(X), 1, action=action).compiled()


@pytest.mark.parametrize("statement", ["s /= z and x[i]", "if not z: s = x[i] / z", "if z == 0: s = x[i] / z > 1"])
def test_a_division_by_what_is_known_to_be_zero_warns(program, statement):
    made = program(function_of(f"for i in range(len(x)):\n        {statement}", "x, z, s"))
    assert "Loop" in made.check(X.astype("f4"), np.float64(0), np.float64(1)).compiled()


@pytest.mark.parametrize("action", ["always", "error"])
def test_a_call_that_meets_trouble_after_it_has_written_writes_once(program, action):
    made = program("""
        def move(body, x, i):
            body.t += 1
            x[i] += 1
            x[:2] += x[2:4]
            return x[i] / (9 - i)
        def f(body, x):
            for i in range(len(x)):
                y = x * 2 + move(body, x, i)
            return y
    """)
    assert "Loop" in made.check(types.SimpleNamespace(t=0), X, action=action).compiled()
    assert not made.reasons()[8]


@pytest.mark.parametrize(
    "text",
    [
        "def g(x):\n    for a in x:\n        x[0] += a\n    else:\n        print(end='')\ndef f(x): g(x[:0]), g(x)",
        "def make(sum):\n    def f(x):\n        for i in range(9): x[i] = sum(x.sum())\n    return f\n"
        "f = make(math.sin)",
        "class Model(dict):\n    def rate(self, v): return v / 2\nm = Model()\n"
        "def f(x):\n    for i in range(9): x[i] = m.rate(x[i])",
    ],
)
def test_what_only_looks_like_an_obstacle_is_compiled(program, text):
    assert any(guard.plans for guard in all_guards(program(text).check(X).path) if guard.is_head)


def test_a_function_that_met_an_obstacle_in_one_call_is_compiled_in_others(program):
    made = program("""
        def total(items):
            s = 0.0
            for a in items:
                s += a
            return s
        def f(x):
            first = total({k: 1.0 for k in range(9)}.values())
            for i in range(9):
                x[i] = total(x) / first
    """)
    made.check(X)
    assert any(guard.plans for guard in all_guards(made.path) if guard.is_head and guard.scope.node.name == "f")


def test_no_code_of_an_objects_class_or_metaclass_is_run(program):
    made = program("""
        seen = []
        class Meta(type):
            def __eq__(cls, other): return seen.append("eq")
            def __hash__(cls): return seen.append("hash") or 1
        class Odd(metaclass=Meta):
            def __getitem__(self, key): return 1
        class Proxy:
            def __getattribute__(self, name): return seen.append(name) or object.__getattribute__(self, name)
            def __getitem__(self, key): return 1
        def f(x):
            for o in (Odd(), Proxy()):
                items = [o]
                for i in range(9):
                    y = x * 2 + o[i]
                for i in range(9):
                    x[i] = len(items) + np.zeros(3, o if i < 0 else None).sum()
            return seen
    """)
    assert made.check(X).guarded["seen"] == []


def test_a_loop_that_only_passes_is_left_to_python(program):
    made = program("""
        def f(x):
            for i in range(3):
                for a in x:
                    pass
                else:
                    x[i] += a
            return i, a
    """)
    made.check(X)
    assert [x.node.target.id for x in all_guards(made.path) if x.is_plain] == ["a"]


def test_a_loop_with_a_statement_that_is_not_compiled_gains_on_the_others(program):
    made = program("""
        def f(x):
            seen = {}
            for i in range(len(x)):
                seen[str(i)] = x[i - 1]
                s = x[i] * 2
                x[i] = s + x[i - 1]
            return seen
    """)
    assert "Loop" in made.check(X).compiled()
    assert "str" in made.reasons()[4]


SPIN = """
def f(x, flags):
    count = 0
    while flags.goes_on:
        count += 1
        x[0] = count
    return count
"""


def stop_later(x, flags, stop):
    while x[0] < 1e6:
        pass
    flags.goes_on = stop


def test_another_thread_gets_its_turn_and_is_seen(program):
    made, x, flags = program(SPIN), np.zeros(1), types.SimpleNamespace(goes_on=True)
    (thread := threading.Thread(target=stop_later, args=(x, flags, False))).start()
    assert made.guarded["f"](x, flags) == x[0]
    thread.join()
    assert "Loop" in made.compiled()


@pytest.mark.posix
def test_a_signal_stops_a_loop_with_its_variables_up_to_date(program):
    made, x = program(SPIN), np.zeros(1)

    def interrupt(*_):
        if x[0] > 1e6:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    former = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            made.guarded["f"](x, types.SimpleNamespace(goes_on=True))
    finally:
        signal.signal(signal.SIGVTALRM, former)
    assert [entry.name for entry in caught.traceback[1:]] == ["f", "interrupt"]
    assert caught.traceback[1].locals["count"] - x[0] in (0, 1)
    assert [type(plan).__name__ for plan in made.plans()] == ["Loop"]


def test_a_function_does_not_see_its_variables_of_an_earlier_call(program):
    made = program("""
        def sign(v):
            if v > 0:
                s = 1
            elif v < 0:
                s = -1
            return s
        def f(x):
            for i in range(len(x)):
                x[i] = sign(9 - i)
    """)
    assert "Loop" in made.check(X).compiled()


@pytest.mark.parametrize(
    "loop",
    [
        "for i in range(n): y = x[i:].conjugate(); y[0] = 9",
        "for i in range(n): y = x[i:]; z = np.asarray(y)",
        "for i in range(n): y = np.nan if i > 99 else x[i]; s = np.nan\n    s = s is np.nan",
        "s = []\n    for i in range(n): s.append(np.nan)\n    s = s.count(np.nan)",
        "s = {}\n    for i in range(n):\n        if i > 8: s['a'] = i\n        if i > 5: s['b'] = i\n    s = list(s)",
        "s = []\n    for i in {10, 20, 30, 40, 50}: s.append(i)",
    ],
)
def test_identities_and_orders_are_pythons(program, loop):
    program(function_of(loop)).check(X, len(X), 0)


def test_an_iterator_is_begun_once_when_its_loop_loses_its_guards(program):
    made = program("""
        class Counter:
            def __iter__(self):
                self.i = 0
                return self
            def __next__(self):
                self.i += 1
                if self.i == 5:
                    halfway()
                return self.i if self.i < 10 else next(iter(()))
        def f():
            seen = []
            for i in Counter():
                seen.append(i)
            return seen
    """)
    heads = [guard for guard in all_guards(made.path) if guard.is_head]
    made.guarded["halfway"] = lambda: setattr(heads[0], "is_plain", True)
    assert made.guarded["f"]() == list(range(1, 10))


def test_nothing_of_the_programs_is_kept(program):
    made = program("""
        class Body:
            rate = 2.0
        def f(x, body):
            for i in range(len(x)):
                x[i] *= body.rate
            x[1:] = x[1:] * body.rate + x[:-1]
    """)
    x = X.copy()
    array, kind = weakref.ref(x), weakref.ref(made.guarded["Body"])
    gc.disable()
    try:
        made.guarded["f"](x, kind()())
        del x
        assert array() is None
    finally:
        gc.enable()
    plans = made.plans()
    assert made.compiled() == {"Loop", "Statements"}
    made.guarded = None
    gc.collect()
    assert (kind(), len(plans)) == (None, 2)


def test_a_tuple_that_another_thread_rebinds_is_seen(program):
    made = program(SPIN.replace("flags.goes_on", "flags.goes_on[0] and count < 10**9"))
    x, flags = np.zeros(1), types.SimpleNamespace(goes_on=(True,))
    (thread := threading.Thread(target=stop_later, args=(x, flags, (False,)))).start()
    assert made.guarded["f"](x, flags) < 10**9
    thread.join()


def test_a_while_that_often_needs_python_leaves_other_threads_alone(program):
    made = program("""
        def f(n):
            i, log = 0, []
            while i < n:
                i += 1
                if i % 50 == 0:
                    log.append(str(i))
            return len(log)
    """)
    former = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            assert set(pool.map(made.guarded["f"], [500_000] * 6)) == {10_000}
    finally:
        sys.setswitchinterval(former)
    assert "Loop" in made.compiled()


@pytest.mark.posix
@pytest.mark.parametrize("loop", ["for _ in range(10**9):", "while True:"])
def test_an_interrupt_runs_the_finally_around_a_loop(program, loop):
    made = program(f"""
        def f(u, start, log):
            try:
                start()
                {loop}
                    u[1:-1] = 0.5 * u[1:-1] + 0.25 * (u[2:] + u[:-2])
            finally:
                log.append(1)
    """)
    log, former = [], signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(20):
            with pytest.raises(KeyboardInterrupt):
                made.guarded["f"](np.ones(100_000), lambda: signal.setitimer(signal.ITIMER_VIRTUAL, 0.04), log)
    finally:
        signal.signal(signal.SIGVTALRM, former)
    assert len(log) == 20
