import ast
import random

import numpy as np
import pytest
from source_programs import Program, eagerly, needs_compiling

from tensorcore.accelerator.source import sites
from tensorcore.accelerator.source.foresight import Forecast


def forecasts(loop, variables_at, turns=(100, 110, 121)):
    forecast = Forecast(ast.parse(loop).body[0])
    return [forecast.turns_left(turn, variables_at(turn).get) for turn in turns]


def counting(turn):
    return {"i": turn, "t": np.float64(turn / 4), "left": 1000 - turn, "n": 1000, "a": np.ones(1001), "b": [0] * turn}


@pytest.mark.parametrize(
    "loop",
    [
        "while i < n: pass",
        "while n != i: pass",
        "while t <= 250.0: pass",
        "while left > 0: pass",
        "while i < len(a) - 1: pass",
        "while len(b) < n: pass",
        "while i < 2 * n and t < 250: pass",
        "while True:\n  if i == n: break",
        "while not done:\n  done = i == n",
        "while going and t < 900:\n  if i >= n or left < -50:\n    going = False",
        "while i < 5000:\n  if t > 900 or left < 0:\n    print()\n    return",
    ],
)
def test_a_steady_loop_is_foreseen_once_two_forecasts_agree(loop):
    assert forecasts(loop, counting) == [0, 0, pytest.approx(879)]


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while left: pass",
        "while i > 0: pass",
        "while i < unbound: pass",
        "while i < f(n): pass",
        "while i < n and go: pass",
        "while not done:\n  other = i == n",
        "while not done:\n  done = i == n\n  if f(): done = True",
        "while i < n:\n  if done(): break",
        f"while i < {10**400}: pass",
    ],
    ids=lambda loop: loop[:40],
)
def test_no_end_is_made_up(loop):
    assert forecasts(loop, counting) == [0, 0, 0]


def test_a_short_loop_that_keeps_starting_again_is_not_taken_for_a_long_one():
    rng = random.Random(0)
    found = forecasts("while i < 50: pass", lambda _: {"i": rng.randrange(50)}, range(1000, 200_000, 1000))
    assert np.count_nonzero(found) <= 2


def test_an_error_that_falls_is_not_given_too_long():
    assert 0 < forecasts("while error > 1e-9: pass", lambda turn: {"error": 0.999**turn})[-1] < 20_000


def test_none_of_the_programs_code_is_run():
    class Loud(int):
        def __float__(self):
            raise AssertionError

        __len__ = __float__

    assert forecasts("while i < n and i < len(n): pass", lambda turn: {"i": turn, "n": Loud(1000)}) == [0, 0, 0]


@needs_compiling
def test_a_running_loop_is_foreseen_from_its_locals_and_globals(tmp_path, monkeypatch):
    ends = []
    turns_left = Forecast.turns_left
    monkeypatch.setattr(Forecast, "turns_left", lambda *args: ends.append(args[1] + turns_left(*args)) or 0)
    with eagerly(), monkeypatch.context() as patch:
        patch.setattr(sites, "_will_pay", lambda *_: False)
        program = Program("N = 500\ndef f():\n    i = 0\n    while i < N:\n        i += 1\n", tmp_path)
        program.guarded["f"]()
    assert 501 in ends
