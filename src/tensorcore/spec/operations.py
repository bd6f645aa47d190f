"""The table of elementwise operations. After changing it, run ``make generate``."""

from __future__ import annotations

from typing import Any

from tensorcore.spec.elementwise import BY_PARTS, MOST_WHOLE_EXPONENT, Build, Compute, Elementwise, Result

_X, _AB = ("x",), ("a", "b")
# In float64 these bounds lose nothing beside the C library.
_AS_IN_C = (3, 0.6)


def _comparison(name: str, operator: str, symbol: str, printed: str) -> Elementwise:
    return Elementwise(
        name, _AB, "buifc", f"comparisons.{name}", f"complex_numbers.{name}",
        f"``a {symbol} b``. Integers compare by value, and complex numbers by their real parts first.",
        ("[1, 2, 3], 2", f"array([{printed}])"), operator=operator, compute=Compute.BY_VALUE, result=Result.BOOL,
    )  # fmt: skip


def _function(
    body: str, summary: str, example: tuple[str, str], error: tuple[float, float] = (3, 2), **more: Any
) -> Elementwise:
    """A rounded function, which is named as its body is. Integers promote to the narrowest float that holds them."""
    fields: dict[str, Any] = {"parameters": _X, "kinds": "fc" if "complex_body" in more else "f", "cost": 30, **more}
    return Elementwise(
        body.partition(".")[2], body=body, summary=summary, example=example, compute=Compute.LEAST_FLOAT, error=error,
        **fields,
    )  # fmt: skip


def _test(name: str, summary: str, printed: str) -> Elementwise:
    return Elementwise(
        name, _X, "buifc", f"exact.{name}", f"complex_functions.{name}", summary,
        ("[1.0, np.inf, np.nan]", f"array([{printed}])"), result=Result.BOOL,
    )  # fmt: skip


def _logical(name: str, body: str, summary: str, printed: str) -> Elementwise:
    is_unary = body == "invert"
    return Elementwise(
        name, _X if is_unary else _AB, "b", f"plain.{body}", "", f"{summary} Any value but zero is true.",
        ("[0, 2]" if is_unary else "[0, 2], 0.5", f"array([{printed}])"), compute=Compute.TRUTH, result=Result.BOOL,
    )  # fmt: skip


def _rounding(name: str, summary: str, printed: str) -> Elementwise:
    return Elementwise(name, _X, "buif", f"exact.{name}", "", summary, ("[-1.5, 2.5]", f"array([{printed}])"), cost=2)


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
    # These pass over NaN. Only the accelerator runs them.
    Elementwise("fmax", _AB, "f", "exact.fmax", in_numpy=False, cost=4),
    Elementwise("fmin", _AB, "f", "exact.fmin", in_numpy=False, cost=4),
    Elementwise("positive", _X, "uifc", "plain.positive", BY_PARTS, operator="pos", cost=0),
    Elementwise("absolute", _X, "buifc", "plain.absolute", "complex_numbers.absolute", "``abs(x)``.",
                ("[3, -4]", "array([3, 4])"), aliases=("abs",), operator="abs", result=Result.REAL),
    Elementwise("floor_divide", _AB, "uif", "division.floor_divide", "", "``a // b``. An integer over 0 gives 0.",
                ("[7, -7], 2", "array([ 3, -4])"), operator="floordiv", compute=Compute.BOOL_AS_INT8, cost=20,
                build=Build.HOISTED),
    Elementwise("remainder", _AB, "uif", "division.remainder", "", "``a % b``, which has the sign of `b`.",
                ("[7, -7], 3", "array([1, 2])"), operator="mod", compute=Compute.BOOL_AS_INT8, cost=20,
                build=Build.HOISTED),
    Elementwise("where", ("condition", "x", "y"), "buifc", "plain.where", "complex_numbers.choose",
                "`x` where `condition` holds, and `y` elsewhere.",
                ("[True, False], 1, [10, 20]", "array([ 1, 20])"), compute=Compute.CHOICE),
)  # fmt: skip

_POWERS = (
    Elementwise("power", _AB, "uifc", "powers.power", "complex_functions.power", "``a ** b``.",
                ("[2, 3], 5", "array([ 32, 243])"), operator="pow", compute=Compute.BOOL_AS_INT8, cost=90,
                error=_AS_IN_C,
                exponents={**{n: "whole_power" for n in range(-MOST_WHOLE_EXPONENT, MOST_WHOLE_EXPONENT + 1) if n},
                           1: "positive", 2: "square", 3: "cube", 4: "fourth_power", 0.5: "sqrt", -1: "reciprocal",
                           -2: "inverse_square"}),
    Elementwise("square", _X, "uifc", "powers.square", "complex_numbers.square", "``x * x``.",
                ("[2, -3]", "array([4, 9])"), compute=Compute.BOOL_AS_INT8),
    Elementwise("squared_size", _X, "c", "", "complex_numbers.squared_size", in_numpy=False, result=Result.REAL),
    Elementwise("sqrt", _X, "fc", "plain.sqrt", "complex_functions.sqrt", "The square root.",
                ("[4.0, 2.25]", "array([2. , 1.5])"), compute=Compute.LEAST_FLOAT, cost=8),
    Elementwise("reciprocal", _X, "uifc", "powers.reciprocal", "complex_functions.reciprocal",
                "``1 / x``, in the type of `x`. That of an integer is truncated, and is 0 for 0.",
                ("[2.0, -4.0]", "array([ 0.5 , -0.25])"), compute=Compute.BOOL_AS_INT8, cost=8),
    Elementwise("cube", _X, "uif", "powers.cube", in_numpy=False, cost=10, error=(0.6, 0.6)),
    Elementwise("fourth_power", _X, "uif", "powers.fourth_power", in_numpy=False, cost=10, error=(0.6, 0.6)),
    Elementwise("inverse_square", _X, "f", "powers.inverse_square", in_numpy=False, cost=16, error=(0.6, 0.6)),
    Elementwise("whole_power", _AB, "f", "powers.whole_power", in_numpy=False, cost=30, error=(0.6, 0.6),
                build=Build.HOISTED),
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
    Elementwise("bitwise_count", _X, "ui", "exact.bitwise_count", "", "How many bits of ``abs(x)`` are set.",
                ("[7, -8]", "array([3, 1], dtype=uint8)"), compute=Compute.BOOL_AS_INT8, result=Result.UINT8, cost=12),
)  # fmt: skip

_TRUTHS = (
    _logical("logical_and", "bitwise_and", "Whether both are true.", "False,  True"),
    _logical("logical_or", "bitwise_or", "Whether either is true.", " True,  True"),
    _logical("logical_xor", "bitwise_xor", "Whether just one is true.", " True, False"),
    _logical("logical_not", "invert", "Whether it is false.", " True, False"),
    _test("isnan", "Whether it is NaN.", "False, False,  True"),
    _test("isinf", "Whether it is infinite.", "False,  True, False"),
    _test("isfinite", "Whether it is neither infinite nor NaN.", " True, False, False"),
    Elementwise("signbit", _X, "f", "exact.signbit", "", "Whether the sign bit is set, as it is for -0.",
                ("[0.0, -0.0]", "array([False,  True])"), compute=Compute.LEAST_FLOAT, result=Result.BOOL),
)  # fmt: skip

_SIGNS_AND_ROUNDING = (
    Elementwise("sign", _X, "uifc", "exact.sign", "complex_functions.sign", "``x / abs(x)``, and 0 for 0.",
                ("[-3, 0, 2]", "array([-1,  0,  1])"), cost=3),
    Elementwise("copysign", _AB, "f", "exact.copysign", "", "The magnitude of `a` with the sign of `b`.",
                ("[1.0, -2.0], -0.0", "array([-1., -2.])"), compute=Compute.LEAST_FLOAT),
    Elementwise("conjugate", _X, "uifc", "plain.positive", "complex_functions.conjugate", "The complex conjugate.",
                ("[1 + 2j]", "array([1.-2.j])"), compute=Compute.BOOL_AS_INT8),
    _rounding("floor", "The greatest whole number that is not above `x`.", "-2.,  2."),
    _rounding("ceil", "The least whole number that is not below `x`.", "-1.,  3."),
    _rounding("trunc", "The nearest whole number towards zero.", "-1.,  2."),
    Elementwise("rint", _X, "fc", "exact.rint", BY_PARTS, "The nearest whole number, and the even one of two.",
                ("[-1.5, 2.5]", "array([-2.,  2.])"), compute=Compute.LEAST_FLOAT, cost=4),
    Elementwise("clip", ("x", "low", "high"), "buifc", "exact.clip", "complex_numbers.clip",
                "`x`, raised to a lower bound and then lowered to an upper one. NaN wins.", written_in="clipping",
                cost=4),
)  # fmt: skip

_EXPONENTIALS = (
    _function("exponentials.exp", "The exponential.", ("[0.0, -np.inf]", "array([1., 0.])"), _AS_IN_C,
              complex_body="complex_functions.exp"),
    _function("exponentials.exp2", "``2 ** x``.", ("[3.0, -1.0]", "array([8. , 0.5])"), _AS_IN_C),
    _function("exponentials.expm1", "``exp(x) - 1``, accurate for small `x` too.", ("1e-20", "np.float64(1e-20)")),
    _function("logarithms.log", "The natural logarithm.", ("[1.0, 0.0]", "array([  0., -inf])"), _AS_IN_C,
              complex_body="complex_functions.log"),
    _function("logarithms.log2", "The logarithm to base 2.", ("[8.0, 0.5]", "array([ 3., -1.])"), _AS_IN_C),
    _function("logarithms.log10", "The logarithm to base 10.", ("[1000.0, 0.1]", "array([ 3., -1.])"), _AS_IN_C),
    _function("logarithms.log1p", "``log(1 + x)``, accurate for small `x` too.", ("1e-20", "np.float64(1e-20)")),
    _function("logarithms.logaddexp",
              "``log(exp(a) + exp(b))``, without overflow. Between -1 and 1, errors are in ULPs of 1.0.",
              ("[1000.0, 0.0], -np.inf", "array([1000.,    0.])"), parameters=_AB, cost=60),
    _function("roots.cbrt", "The cube root.", ("[8.0, -27.0]", "array([ 2., -3.])")),
    _function("roots.hypot", "``sqrt(a**2 + b**2)``, without overflow.", ("[3.0, 7.5], 4", "array([5. , 8.5])"),
              parameters=_AB),
    _function("exponentials.erf", "The error function.", ("[0.5, -np.inf]", "array([ 0.52049988, -1.        ])"),
              in_numpy=False),
)  # fmt: skip

_ANGLES = (
    _function("trigonometric.sin", "The sine of an angle in radians.", ("[0.0, np.pi / 2]", "array([0., 1.])"),
              _AS_IN_C),
    _function("trigonometric.cos", "The cosine.", ("[0.0, np.pi]", "array([ 1., -1.])"), _AS_IN_C),
    _function("trigonometric.tan", "The tangent.", ("[0.0, np.pi / 4]", "array([0., 1.])"), cost=45),
    _function("inverse_trigonometric.arcsin", "The inverse of `sin`.", ("1.0", "np.float64(1.5707963267948966)")),
    _function("inverse_trigonometric.arccos", "The inverse of `cos`.", ("-1.0", "np.float64(3.141592653589793)")),
    _function("inverse_trigonometric.arctan", "The inverse of `tan`.", ("1.0", "np.float64(0.7853981633974483)"),
              cost=45),
    _function("inverse_trigonometric.arctan2", "The angle of the point (x, y), from -pi to pi.",
              ("0.0, -1.0", "np.float64(3.141592653589793)"), parameters=("y", "x"), cost=45),
    _function("hyperbolic.sinh", "The hyperbolic sine.", ("[0.0, -np.inf]", "array([  0., -inf])")),
    _function("hyperbolic.cosh", "The hyperbolic cosine.", ("[0.0, -np.inf]", "array([ 1., inf])")),
    _function("hyperbolic.tanh", "The hyperbolic tangent.", ("[0.0, np.inf]", "array([0., 1.])")),
    _function("hyperbolic.arcsinh", "The inverse of `sinh`.", ("0.75", "np.float64(0.6931471805599453)"), cost=45),
    _function("hyperbolic.arccosh", "The inverse of `cosh`.", ("1.25", "np.float64(0.6931471805599453)"), cost=45),
    _function("hyperbolic.arctanh", "The inverse of `tanh`.", ("[0.0, 1.0]", "array([ 0., inf])"), cost=45),
)  # fmt: skip

OPERATIONS = {
    row.name: row
    for family in (_ARITHMETIC, _POWERS, _COMPARISONS, _BITS, _TRUTHS, _SIGNS_AND_ROUNDING, _EXPONENTIALS, _ANGLES)
    for row in family
}


def short_cut_of(row: Elementwise, exponent: Any, kind: str) -> Elementwise | None:
    """The operation that stands for the power `row`, with this Python number for an exponent, in a type of `kind`."""
    if exponent not in row.exponents or (kind in "ui" and exponent.real < 0):
        return None
    short_cut = OPERATIONS[row.exponents[exponent]]
    return short_cut if kind in short_cut.kinds else None
