"""Our functions under the C library's names: their bits, their accuracy, and C's manners."""

import ctypes
import itertools
import math
import platform

import numpy as np
import pytest
from arrays import assert_same_bits, draw
from conformance.cases import worst_ulp
from ir.functions.test_complex_functions import assert_parts_close, grid
from ir.functions.test_rounded import ROUNDED, arguments, operands_for

import tensorcore as tc
from tensorcore._kernels import Engine
from tensorcore.accelerator import _takeover

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
with_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="compares with glibc")
floats = pytest.mark.parametrize("dtype", ["float32", "float64"])
complexes = pytest.mark.parametrize("dtype", ["complex64", "complex128"])

IN_C = {name: name.replace("arc", "a").replace("power", "pow") for name in ROUNDED if name != "logaddexp"}
BINARY = ("pow", "hypot", "atan2")
CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
COMPLEX = (*CIRCULAR, *(f"arc{name}" for name in CIRCULAR))
ON_ARM = platform.machine() == "aarch64"
INEXACT, UNDERFLOW, ALL_FLAGS = (0x10, 0x08, 0x1F) if ON_ARM else (0x20, 0x10, 0x3D)
DIRECTED_ROUNDING = [step << (22 if ON_ARM else 10) for step in (1, 2, 3)]


def prototype(name, dtype):
    real = np.ctypeslib.as_ctypes_type(dtype)
    return ctypes.CFUNCTYPE(real, *[real] * (1 + (name in BINARY)), use_errno=True)


def ours(name, dtype="float64", instruction_set=None):
    addresses = _takeover.libm_addresses(Engine(instruction_set or Engine.instruction_sets()[-1]))
    return prototype(name, dtype)(addresses[name + "f" * (dtype == "float32")])


def glibcs(name, dtype="float64"):
    return prototype(name, dtype)((name + "f" * (dtype == "float32"), ctypes.CDLL("libm.so.6")))


def each(function, *operands):
    return np.array(list(map(function, *(x.tolist() for x in operands))), operands[0].dtype)


def edge_cases(name, dtype):
    info = np.finfo(dtype)
    sizes = [
        0,
        info.smallest_subnormal,
        info.tiny,
        1e-10,
        0.5,
        1,
        2,
        3,
        4,
        2.5,
        10,
        23,
        200,
        1e4,
        info.max,
        np.inf,
        np.nan,
    ]
    values = np.array([*sizes, *(-size for size in sizes)], dtype)
    return [x.ravel() for x in np.meshgrid(*[values] * (1 + (name in BINARY)))]


def samples(name, dtype, count):
    ordinary = operands_for({"pow": "power"}.get(name, "hypot" if name in BINARY else "exp"), dtype, count)
    groups = [ordinary, edge_cases(name, dtype)]
    if name == "pow":
        groups.append([grid.ravel() for grid in np.meshgrid(arguments(dtype, 30), np.arange(-16, 17, dtype=dtype))])
    return [np.concatenate(parts) for parts in zip(*groups, strict=True)]


@floats
@pytest.mark.parametrize("kernels", Engine.instruction_sets())
@pytest.mark.parametrize("name", IN_C)
def test_one_value_has_the_bits_of_an_array(name, dtype, kernels):
    operands = samples(IN_C[name], dtype, 100)
    assert_same_bits(each(ours(IN_C[name], dtype, kernels), *operands), getattr(tc, name)(*operands))


@floats
def test_exp10_is_a_power_and_sincos_is_both(dtype):
    (x,) = samples("exp10", dtype, 100)
    assert_same_bits(each(ours("exp10", dtype), x), tc.power(10, x))
    real = np.ctypeslib.as_ctypes_type(dtype)
    address = _takeover.libm_addresses(Engine("generic"))["sincos" + "f" * (dtype == "float32")]
    sincos, both = ctypes.CFUNCTYPE(None, real, ctypes.c_void_p, ctypes.c_void_p)(address), np.empty((len(x), 2), dtype)
    for value, row in zip(x.tolist(), both, strict=True):
        sincos(value, row.ctypes.data, row[1:].ctypes.data)
    assert_same_bits(both, np.stack([tc.sin(x), tc.cos(x)], 1))


@with_glibc
@floats
@pytest.mark.parametrize("name", [*IN_C.values(), "exp10", "erfc", "lgamma", "tgamma"])
def test_flags_and_errno_are_the_c_librarys(name, dtype):
    libm, tiny = ctypes.CDLL("libm.so.6"), np.finfo(dtype).tiny

    def outcome(function, values):
        ctypes.set_errno(0)
        libm.feclearexcept(ALL_FLAGS)
        result = function(*values)
        return result, libm.fetestexcept(ALL_FLAGS & ~INEXACT), ctypes.get_errno()

    own, theirs = ours(name, dtype), glibcs(name, dtype)
    for values in zip(*((x * 1).tolist() for x in samples(name, dtype, 300)), strict=True):  # No NaN signals.
        (result, flags, errno), (wanted, wanted_flags, wanted_errno) = outcome(own, values), outcome(theirs, values)
        # C leaves it open whether these count as an underflow, and the last bit decides whether they are zero.
        if 0 < max(abs(result), abs(wanted)) <= tiny:
            assert not flags & ~UNDERFLOW, values
        else:
            assert (flags & ~(wanted_flags & UNDERFLOW), errno) == (wanted_flags & ~UNDERFLOW, wanted_errno), values
            assert result != 0 or flags == wanted_flags, values


@with_glibc
@pytest.mark.parametrize(
    ("name", "dtype", "values"),
    [("pow", "float32", (2, -130)), ("exp2", "float32", (-149,)), ("hypot", "float64", (1e-310, 0))],
)
def test_an_exact_subnormal_result_is_no_underflow(name, dtype, values):
    libm, function = ctypes.CDLL("libm.so.6"), ours(name, dtype)
    libm.feclearexcept(ALL_FLAGS)
    assert function(*values) > 0
    assert not libm.fetestexcept(UNDERFLOW)


@with_glibc
def test_earlier_flags_stay_raised():
    libm, log = ctypes.CDLL("libm.so.6"), ours("log")
    libm.feclearexcept(ALL_FLAGS)
    libm.feraiseexcept(UNDERFLOW)
    log(math.inf), log(2.0)
    assert libm.fetestexcept(ALL_FLAGS & ~INEXACT) == UNDERFLOW


@with_glibc
@pytest.mark.parametrize("mode", DIRECTED_ROUNDING)
def test_the_rounding_mode_changes_no_bit_and_is_kept(mode):
    libm, x = ctypes.CDLL("libm.so.6"), abs(draw("f8", 200)) * 5
    functions, values = [ours("exp"), ours("sin"), ours("log")], x.tolist()
    libm.fesetround(mode)
    try:
        results, is_kept = [list(map(function, values)) for function in functions], libm.fegetround() == mode
    finally:
        libm.fesetround(0)
    assert is_kept
    assert_same_bits(np.array(results), np.array([tc.exp(x), tc.sin(x), tc.log(x)]))


def in_long_double(name, x):
    """ctypes rounds a long double that it returns, unless its type is a subclass."""
    kept = type("Kept", (ctypes.c_longdouble,), {})
    function = ctypes.CFUNCTYPE(kept, ctypes.c_longdouble)((name + "l", ctypes.CDLL("libm.so.6")))
    return np.frombuffer(b"".join(bytes(function(value)) for value in x.tolist()), np.longdouble)


@with_glibc
@pytest.mark.parametrize(("name", "bound", "bound_below_0"), [("erfc", 4, 4), ("tgamma", 0.6, 2), ("lgamma", 2, 2)])
def test_the_functions_that_only_c_has_keep_their_bounds(name, bound, bound_below_0):
    rng = np.random.default_rng(0)
    x = (
        np.concatenate([arguments("f8", 500), rng.uniform(-190, 190, 3000), rng.uniform(0, 3, 3000), np.arange(-5, 30)])
        * 1
    )
    got, exact, is_negative = each(ours(name), x), in_long_double(name, x), x < 0
    assert worst_ulp(got[~is_negative], exact[~is_negative]) <= bound
    # Below 0, lgamma crosses zero twice between each two poles.
    assert worst_ulp(got[is_negative], exact[is_negative], least=name == "lgamma") <= bound_below_0


def test_factorials_are_exact():
    assert [ours("tgamma")(n + 1) for n in range(23)] == [math.factorial(n) for n in range(23)]
    assert [str(ours("lgamma")(x)) for x in (1, 2)] == ["0.0", "0.0"]


@with_glibc
def test_lgamma_leaves_the_sign_in_signgam():
    sign, lgamma = ctypes.c_int.in_dll(ctypes.CDLL("libm.so.6"), "signgam"), ours("lgamma")
    assert [(lgamma(x), sign.value)[1] for x in (-0.5, -1.5, -2.5, 0.5, -0.0, 0.0)] == [-1, 1, -1, 1, -1, 1]


@with_glibc
@complexes
@pytest.mark.parametrize("name", COMPLEX)
def test_complex_functions_are_accurate_in_each_part(name, dtype):
    info = np.finfo(dtype)
    overflow = float(np.log(info.max))
    sizes = [
        info.smallest_subnormal,
        info.tiny,
        1e-20,
        1e-5,
        0.6,
        1,
        1.001,
        3,
        30,
        overflow + 0.8,
        1e10,
        1e20,
        info.max,
    ]
    z = np.concatenate([grid(sizes, dtype), draw(dtype, 2000), draw(dtype, 2000, 1) * 8])
    exact = getattr(np, name)(z.astype(np.clongdouble))
    with tc.accelerate():
        got = getattr(np, name)(z)
    assert_parts_close(got, exact, 6)
    assert dtype == "complex64" or got.tobytes() != getattr(np, name)(z).tobytes()


@with_glibc
@complexes
@pytest.mark.parametrize("name", COMPLEX)
def test_complex_functions_have_cs_special_values_and_flags(name, dtype):
    def outcome(z):
        raised = set()
        with np.errstate(all="call", under="ignore", call=lambda kind, _: raised.add(kind)):
            return getattr(np, name)(z), raised

    for z in grid([0.0, 0.5, 1.0, 2.5, 1000.0, np.inf, np.nan], dtype)[:, None]:
        want, wanted_flags = outcome(z)
        with tc.accelerate():
            got, flags = outcome(z)
        if np.isnan(z).any() or np.isnan(want).any():  # C leaves some signs open beside a NaN, and one flag.
            np.testing.assert_allclose(*(abs(x.view(z.real.dtype)) for x in (got, want)), rtol=1e-6, err_msg=str(z))
        else:
            assert_parts_close(got, want, 6)
        assert flags <= wanted_flags if np.isnan(z).any() else flags == wanted_flags, z


@pytest.mark.posix
@complexes
def test_a_complex_scalar_has_the_bits_of_an_array(dtype):
    a, b = draw(dtype, 200), draw(dtype, 200, 1)
    with tc.accelerate():
        powers, lengths = np.array(list(itertools.starmap(pow, zip(a, b, strict=True)))), np.array(list(map(abs, a)))
    assert_same_bits(powers, tc.power(a, b))
    assert_same_bits(lengths, tc.hypot(a.real, a.imag))
