"""Loops become machine code, and a program cannot tell."""

import signal
import threading
import types

import numpy as np
import pytest
from source_programs import needs_compiling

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


def test_another_thread_gets_its_turn_and_is_seen(program):
    made, x, flags = program(SPIN), np.zeros(1), types.SimpleNamespace(goes_on=True)

    def stop_later():
        while x[0] < 1e6:
            pass
        flags.goes_on = False

    (thread := threading.Thread(target=stop_later)).start()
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
