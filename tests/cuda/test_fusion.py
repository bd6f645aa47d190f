"""A fused function gives the same bits on a GPU as on the CPU."""

import sys

import numpy as np
import pytest
from same_as_cpu import TYPES, assert_same_bits, check, edges, on_gpu, values

import tensorcore as tc
from tensorcore.tensor.fusion.function import Fused


@pytest.fixture(autouse=True)
def _needs_a_gpu_and_the_cpus_compiler(gpu, require):
    require("llvmlite")


@pytest.fixture
def launches(gpu, monkeypatch):
    """The names of the kernels that are launched."""
    names, load = [], gpu.load
    monkeypatch.setattr(gpu, "load", lambda kernel: names.append(kernel.name) or load(kernel))
    return names


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(x, gain, eps):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred**2).sum(axis=-1, keepdims=True) / x.shape[-1] + eps) * gain


def nearest(points, centres):
    squares = ((points[:, None] - centres[None]) ** 2).sum(axis=-1)
    return squares.argmin(axis=1), squares.min(axis=1)


def test_the_manuals_functions_have_the_cpus_bits():
    x = values((12, 68))
    check(tc.fuse(softmax), x)
    check(tc.fuse(layer_norm), x, values(68, seed=1), 1e-5)
    check(tc.fuse(nearest), x, x[:5])
    check(tc.erf, np.concatenate([x[0], edges("float32")]))


def test_a_fused_sum_is_one_pass_with_the_bits_of_the_unfused_calls(launches):
    a, b, c = (values(5003, seed=seed) for seed in range(3))
    total = tc.fuse(lambda a, b, c: ((a - b) ** 2 * c).sum())(*map(on_gpu, (a, b, c)))
    assert launches == ["reduce_values"]
    assert_same_bits(total, tc.sum((a - b) * (a - b) * c))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_arithmetic_has_the_cpus_bits_in_every_type(dtype):
    def arithmetic(a, b):
        results = [a + b, a * b, a / b, np.maximum(a, b), np.minimum(a, b), abs(a + b), np.where(a < b, a, b), a == b]
        results += [] if dtype.kind == "b" else [a - b, -(a + b), (a + b) ** 3]
        return (*results, *([] if dtype.kind == "c" else [a // b, a % b]))

    check(tc.fuse(arithmetic), *(x.reshape(-1) for x in np.meshgrid(*[edges(dtype)] * 2)))


def test_operands_of_other_layouts_and_types_meet_in_one_kernel():
    fused = tc.fuse(lambda a, b, c, s: (a * b + c[:, None] * s, (a * b * s).sum(axis=0), c * s))
    operands = values((20, 24), "float16"), values((24, 20), "int8"), values(40, "float64")
    check(lambda a, b, c: fused(a, b.T, c[::-2], 0.1), *operands)


def test_scalars_alone_may_make_a_result():
    fused = tc.fuse(lambda x, s, t: (x + 1, (s * t).sum(), t * x.size))
    check(lambda x: fused(x, 3, np.float32(0.1)), values(5))


def test_a_long_formula_is_called_by_the_reduction_and_not_inlined(capsys):
    def long(x):
        for _ in range(10):
            x = np.tanh(x) + x
        return x.sum(axis=1)

    fused, x = tc.fuse(long), values((2, 40))
    check(fused, x)
    fused.explain(on_gpu(x))
    assert "__noinline__ Lanes step" in capsys.readouterr().out


def test_empty_arguments_give_empty_results_and_identities():
    check(tc.fuse(lambda x: (x * 2, (x * 2).sum(axis=0), (x * 2).sum(axis=1))), values((0, 8)))


def test_out_may_be_an_argument_and_then_takes_no_copy(gpu, monkeypatch):
    x, fused = values((12, 68)), tc.fuse(softmax)
    y, shapes, allocate = on_gpu(x), [], gpu.allocate
    monkeypatch.setattr(gpu, "allocate", lambda *args: shapes.append(args[1]) or allocate(*args))
    assert fused(y, out=y) is y
    assert shapes == [(12, 1), (12, 1)]
    assert_same_bits(y, fused(x))


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(lambda x: tc.fuse(lambda a: a * 2)(x[:-1], out=x[1:]), id="shifted"),
        pytest.param(lambda x: tc.fuse(lambda a, b: a - b)(x, x[0], out=x), id="broadcast"),
        pytest.param(lambda x: tc.fuse(lambda a: a[:, None] * 2 + a)(x[0], out=x), id="outer"),
        pytest.param(lambda x: tc.fuse(lambda a: (a * a).sum(axis=0))(x, out=x[-1, ::-1]), id="reduced"),
        pytest.param(lambda x: tc.fuse(lambda a, b: (b + 1, a * 2))(x, x[0], out=(x[0], None)), id="read later"),
    ],
)
def test_out_may_overlap_the_arguments_in_any_way(call):
    def results(x):
        returned = call(x)
        return (x, *(returned if type(returned) is tuple else [returned]))

    check(results, values((64, 64)))


def test_out_is_cast_to_and_may_be_strided():
    fused = tc.fuse(lambda x: (x * 3, x.sum(axis=1)))
    operands = values((8, 8)), values((8, 8), "complex128"), values(16, "float16")
    check(lambda x, p, q: (*fused(x, out=(p.T, q[::2])), q), *operands)


def test_the_backend_in_force_takes_numpy_arrays_there_and_back(launches):
    fused, x = tc.fuse(lambda x, s: (x * s, x.sum())), values((6, 8)).astype(">f4")
    expected, out = fused(x, 2), np.zeros((6, 8))
    assert not launches
    with tc.options(backend="cuda"):
        scaled, total = fused(x, 2)
        assert launches == ["reduce_values", "map"]
        assert fused(x.astype("f4"), 2, out=(out, None))[0] is out
        assert len(launches) == 4
        assert fused(tc.asarray(x), s=2)[0].device == "cpu"
    assert (type(scaled), type(total)) == (np.ndarray, np.float32)
    assert_same_bits(scaled, expected[0])
    assert_same_bits(total, expected[1])
    assert_same_bits(out, expected[0].astype(float))


def test_explain_prints_each_pass_as_ir_and_cuda_and_runs_nothing(launches, capsys):
    fused, x = tc.fuse(softmax), values((12, 68))
    fused.explain(on_gpu(x))
    text = capsys.readouterr().out
    with tc.options(backend="cuda"):
        fused.explain(x)
    assert capsys.readouterr().out == text
    assert not launches
    assert text.count("-- IR") == text.count("__global__") == 3
    assert "pass 2 of 3: sum over axes (1,)" in text
    assert "= exp %" in text


def test_explain_takes_no_memory_and_shows_passes_of_scalars_alone(machine, capsys):
    wide = np.broadcast_to(np.float32(1), (1 << 20, 1 << 20))
    with tc.options(backend="cuda"):
        tc.fuse(lambda x, k: (x * 2, np.sqrt(k), x.sum())).explain(wide, np.float32(4))
    assert capsys.readouterr().out.count("== pass") == 3
    assert machine.launches == machine.bytes_uploaded == 0
    assert not machine.arenas


def test_a_captured_number_a_flag_and_a_powers_type_are_followed():
    def function(x, flag, digits, step):
        return x * rate * 10**digits + (step if flag is True and np.isscalar(step) else 0)

    fused, x = tc.fuse(function), values(9)
    for case in ((0.5, True, 2), (0.25, True, 2), (0.25, False, 2), (0.25, False, -3)):
        rate, flag, digits = case
        got = fused(on_gpu(x), flag, digits, np.float32(2))
        assert_same_bits(got, function(x, flag, digits, np.float32(2)))


def test_the_gpu_needs_no_llvmlite(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    assert Fused(lambda x: (x * 2).sum())(on_gpu(np.float32([1, 2]))).read() == 6


def test_a_bad_call_names_its_fault_and_writes_nothing():
    x, fused = on_gpu(np.ones(8, "float32")), tc.fuse(lambda a, b: (a + b, a - b))
    with pytest.raises(ValueError, match=r"\.to\(\)"):
        fused(x, np.ones(8, "float32"), out=(x, None))
    with pytest.raises(ValueError, match="broadcast"):
        fused(x, x[:3], out=(x, None))
    with pytest.raises(ValueError, match="overlap"):
        fused(x, x, out=(x, x[::-1]))
    with pytest.raises(TypeError, match="same_kind"):
        fused(x, 1j, out=(x, None))
    with pytest.raises(TypeError, match="int128"):
        fused(on_gpu(values(8, tc.int128)), 1)
    assert x.read().tolist() == [1] * 8
