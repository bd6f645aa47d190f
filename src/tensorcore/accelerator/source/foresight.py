"""Tells how long a `while` loop should still last, from the pace at which the two sides of its tests approach.

It reads variables, and runs none of the program's code.
"""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

_NUMBERS = (int, float, np.int64, np.float64, np.float32)
_OPERATORS: dict[type, Any] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# Two forecasts in a row must differ by less than this share. A loop that keeps starting again does not pass for long.
_AGREEMENT = 0.1


def _number(node: ast.expr, variable: Callable[[str], object]) -> float:
    """NaN if it cannot be told."""
    value: Any = None
    match node:
        case ast.Constant():
            value = node.value
        case ast.Name():
            value = variable(node.id)
        case ast.UnaryOp(ast.USub(), operand):
            value = -_number(operand, variable)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_number(left, variable), _number(right, variable))
        case ast.Call(ast.Name("len"), [ast.Name(name)]):
            items: Any = variable(name)
            is_sized = type(items) is list or (type(items) is np.ndarray and items.ndim)
            value = len(items) if is_sized else None
    if not any(type(value) is kind for kind in _NUMBERS) or (type(value) is int and value.bit_length() > 64):
        return math.nan
    return float(value)


def _gap(test: ast.expr, variable: Callable[[str], object]) -> float:
    """The test's answer changes when this has fallen to zero."""
    match test:
        case ast.Compare(left, [op], [right]) if isinstance(op, _COMPARISONS):
            return abs(_number(right, variable) - _number(left, variable))
    return math.nan


def _parts(test: ast.expr, joint: type) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, joint) else [test]


def _setters(test: ast.expr, body: list[ast.stmt]) -> list[ast.expr]:
    """For a flag, as in `while not done`, the tests that set it in each turn."""
    flag = test.operand if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not) else test

    def sets(node: ast.stmt) -> bool:
        return isinstance(node, ast.Assign) and any(isinstance(x, ast.Name) and x.id == name for x in node.targets)

    name = flag.id if isinstance(flag, ast.Name) else None
    tests = [x.value for x in body if isinstance(x, ast.Assign) and sets(x)]
    tests += [x.test for x in body if isinstance(x, ast.If) and any(map(sets, x.body))]
    return [part for x in tests for part in _parts(x, ast.boolop)]


def _exits(loop: ast.While) -> list[ast.expr]:
    """The tests that each end it. A deeper `break` is not foreseen, any more than in a `for` loop."""
    tests = [] if isinstance(loop.test, ast.Constant) else _parts(loop.test, ast.And)
    tests = [x for test in tests for x in _setters(test, loop.body) or [test]]
    leaving = [x for x in loop.body if isinstance(x, ast.If) and isinstance(x.body[-1], ast.Break | ast.Return)]
    return tests + [part for x in leaving for part in _parts(x.test, ast.Or)]


class Forecast:
    """Of one loop. A gap that shrinks ever more slowly, as an iteration's error does, gives too early an end."""

    def __init__(self, loop: ast.While) -> None:
        self._tests, self._turn, self._last_turn = _exits(loop), 0.0, math.nan
        self._gaps: list[float] = []

    def turns_left(self, turn: float, variable: Callable[[str], object]) -> float:
        """As the loop begins that turn, counted over all its runs. 0 if that cannot be told."""
        gaps, turns = [_gap(test, variable) for test in self._tests], turn - self._turn
        left = min(
            (turns * gap / (old - gap) if 0 < gap < old else 0 for gap, old in zip(gaps, self._gaps, strict=False)),
            default=0,
        )
        is_steady = abs(turn + left - self._last_turn) < _AGREEMENT * left
        self._gaps, self._turn, self._last_turn = gaps, turn, turn + left
        return left if is_steady else 0
