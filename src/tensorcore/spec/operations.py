"""The table of elementwise operations. After changing it, run ``make generate``."""

from __future__ import annotations

from typing import Any

from tensorcore.spec.elementwise import BY_PARTS, Build, Compute, Elementwise, Result

_X, _AB = ("x",), ("a", "b")


def _comparison(name: str, operator: str, symbol: str, printed: str) -> Elementwise:
    return Elementwise(
        name, _AB, "buifc", f"comparisons.{name}", f"complex_numbers.{name}",
        f"``a {symbol} b``. Integers compare by value, and complex numbers by their real parts first.",
        ("[1, 2, 3], 2", f"array([{printed}])"), operator=operator, compute=Compute.BY_VALUE, result=Result.BOOL,
    )  # fmt: skip


def _function(
    name: str, body: str, summary: str, example: tuple[str, str], error: tuple[float, float], **more: Any
) -> Elementwise:
    """A rounded function of one real value."""
    return Elementwise(
        name, _X, "f", body, "", summary, example, compute=Compute.LEAST_FLOAT, cost=30, error=error, **more
    )


_ARITHMETIC = (
    Elementwise("add", _AB, "buifc", "plain.add", BY_PARTS, "``a + b``.",
                ("[1, 2], 10", "array([11, 12])"), operator="add", build=Build.TUNED),
    Elementwise("subtract", _AB, "uifc", "plain.subtract", BY_PARTS, "``a - b``.",
                ("[5, 7], 2", "array([3, 5])"), operator="sub", build=Build.TUNED),
    Elementwise("multiply", _AB, "buifc", "plain.multiply", "complex_numbers.multiply", "``a * b``.",
                ("[2, 3], [4, 5]", "array([ 8, 15])"), operator="mul", build=Build.TUNED),
    Elementwise("divide", _AB, "fc", "plain.divide", "complex_numbers.divide", "``a / b``; integers give float64.",
                ("[1, 3], 2", "array([0.5, 1.5])"), operator="truediv", compute=Compute.FLOAT64, cost=8,
                build=Build.TUNED),
    Elementwise("divide_parts", _AB, "c", "", "complex_numbers.divide_parts", in_numpy=False, cost=8),
    Elementwise("maximum", _AB, "buifc", "plain.maximum", "complex_numbers.maximum",
                "The larger of each pair. NaN wins, and -0 is below +0.",
                ("[1.0, np.nan], 2.0", "array([ 2., nan])"), build=Build.TUNED),
    Elementwise("minimum", _AB, "buifc", "plain.minimum", "complex_numbers.minimum",
                "The smaller of each pair. NaN wins, and -0 is below +0.",
                ("[1.0, 0.0], -0.0", "array([-0., -0.])"), build=Build.TUNED),
    Elementwise("negative", _X, "uifc", "plain.negative", BY_PARTS, "``-x``.",
                ("[1, -2]", "array([-1,  2])"), operator="neg", build=Build.TUNED),
    Elementwise("positive", _X, "uifc", "plain.positive", BY_PARTS, operator="pos", cost=0),
    Elementwise("absolute", _X, "buifc", "plain.absolute", "complex_numbers.absolute", "``abs(x)``.",
                ("[3, -4]", "array([3, 4])"), aliases=("abs",), operator="abs", result=Result.REAL),
    Elementwise("floor_divide", _AB, "uif", "plain.floor_divide", "", "``a // b``. An integer over 0 gives 0.",
                ("[7, -7], 2", "array([ 3, -4])"), operator="floordiv", compute=Compute.BOOL_AS_INT8, cost=60,
                build=Build.GENERIC),
    Elementwise("remainder", _AB, "uif", "plain.remainder", "", "``a % b``, which has the sign of `b`.",
                ("[7, -7], 3", "array([1, 2])"), operator="mod", compute=Compute.BOOL_AS_INT8, cost=60,
                build=Build.GENERIC),
    Elementwise("where", ("condition", "x", "y"), "buifc", "plain.where", "complex_numbers.choose",
                "`x` where `condition` holds, and `y` elsewhere.",
                ("[True, False], 1, [10, 20]", "array([ 1, 20])"), compute=Compute.CHOICE),
)  # fmt: skip

_POWERS = (
    Elementwise("power", _AB, "uifc", "powers.power", "",
                "``a ** b``. A complex `a` needs a whole Python number for `b`.",
                ("[2, 3], 5", "array([ 32, 243])"), operator="pow", compute=Compute.BOOL_AS_INT8, cost=90, error=(3, 3),
                exponents={1: "positive", 2: "square", 3: "cube", 4: "fourth_power", 0.5: "sqrt", -1: "reciprocal",
                           -2: "inverse_square"}),
    Elementwise("square", _X, "uifc", "powers.square", "complex_numbers.square", "``x * x``.",
                ("[2, -3]", "array([4, 9])"), compute=Compute.BOOL_AS_INT8),
    Elementwise("sqrt", _X, "f", "plain.sqrt", "", "The square root, correctly rounded.",
                ("[4.0, 2.25]", "array([2. , 1.5])"), compute=Compute.LEAST_FLOAT, cost=8),
    Elementwise("reciprocal", _X, "f", "powers.reciprocal", in_numpy=False, cost=8),
    Elementwise("cube", _X, "uif", "powers.cube", in_numpy=False, cost=2, error=(3, 3)),
    Elementwise("fourth_power", _X, "uif", "powers.fourth_power", in_numpy=False, cost=2, error=(3, 3)),
    Elementwise("inverse_square", _X, "f", "powers.inverse_square", in_numpy=False, cost=9, error=(3, 3)),
)  # fmt: skip

_COMPARISONS = (
    _comparison("equal", "eq", "==", "False,  True, False"),
    _comparison("not_equal", "ne", "!=", " True, False,  True"),
    _comparison("less", "lt", "<", " True, False, False"),
    _comparison("less_equal", "le", "<=", " True,  True, False"),
    _comparison("greater", "gt", ">", "False, False,  True"),
    _comparison("greater_equal", "ge", ">=", "False,  True,  True"),
)

_BITS = (
    Elementwise("bitwise_and", _AB, "bui", "plain.bitwise_and", "", "``a & b``.",
                ("[12, 5], 6", "array([4, 4])"), operator="and_"),
    Elementwise("bitwise_or", _AB, "bui", "plain.bitwise_or", "", "``a | b``.",
                ("[1, 5], 6", "array([7, 7])"), operator="or_"),
    Elementwise("bitwise_xor", _AB, "bui", "plain.bitwise_xor", "", "``a ^ b``.",
                ("[1, 5], 6", "array([7, 3])"), operator="xor"),
    Elementwise("invert", _X, "bui", "plain.invert", "", "``~x``.",
                ("[0, 5]", "array([-1, -6])"), operator="invert"),
    Elementwise("left_shift", _AB, "ui", "plain.left_shift", "", "``a << b``. A count beyond the type's bits gives 0.",
                ("[1, 2], 2", "array([4, 8])"), operator="lshift", compute=Compute.BOOL_AS_INT8),
    Elementwise("right_shift", _AB, "ui", "plain.right_shift", "", "``a >> b``, which keeps the sign.",
                ("[8, -8], 2", "array([ 2, -2])"), operator="rshift", compute=Compute.BOOL_AS_INT8),
)  # fmt: skip

_FUNCTIONS = (
    _function("exp", "elementary.exp", "The exponential.", ("[0.0, -np.inf]", "array([1., 0.])"), (3, 1)),
    _function("log", "elementary.log", "The natural logarithm.", ("[1.0, 0.0]", "array([  0., -inf])"), (3, 2)),
    _function("log1p", "elementary.log1p", "``log(1 + x)``, accurate for small `x` too.",
              ("1e-20", "np.float64(1e-20)"), (3, 2)),
    _function("cbrt", "elementary.cbrt", "The cube root.", ("[8.0, -27.0]", "array([ 2., -3.])"), (1, 1)),
    _function("tanh", "elementary.tanh", "The hyperbolic tangent.", ("[0.0, np.inf]", "array([0., 1.])"), (3, 3)),
    _function("erf", "elementary.erf", "The error function.", ("[0.5, -np.inf]", "array([ 0.52049988, -1.        ])"),
              (3, 2), in_numpy=False),
)  # fmt: skip

OPERATIONS = {row.name: row for row in (*_ARITHMETIC, *_POWERS, *_COMPARISONS, *_BITS, *_FUNCTIONS)}
