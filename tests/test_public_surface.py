"""The public names are exactly those that docs/api.md lists, so none appears or goes by accident."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import tensorcore as tc
from tensorcore import ir
from tensorcore.tensor.tensor import _BORROWED

DOCS = Path(__file__).parent.parent / "docs"
# These have no underscore, but the same page declares them private.
PRIVATE = {"UOp": {"op", "src", "arg", "free"}, "DType": {"count", "index"}, "cuda": {"gpu", "gpu_for"}}


def names_in(text):
    return set(re.findall(r"`([\w.]+)`", text))


def visible(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


@pytest.fixture(scope="module")
def listed():
    """The names in the page's tables, by the module or object that has them."""
    section = (DOCS / "api.md").read_text(encoding="utf-8").partition("## What is public")[2]
    names = defaultdict(set)
    for owners, cell in re.findall(r"^\| (.*?) \| (.*?) \|", section, re.MULTILINE):
        for owner in names_in(owners) or [owners]:
            names[owner] |= names_in(cell)
    for cell in re.findall(r"^\| (`.*?) \|", (DOCS / "operations.md").read_text(encoding="utf-8"), re.MULTILINE):
        names["tc"] |= {name.partition(".")[0] for name in names_in(cell)}
    return dict(names)


def test_modules_show_the_listed_names(listed):
    for name, module in {"tc": tc, "tc.ir": ir, "tc.linalg": tc.linalg}.items():
        assert visible(module) == listed[name]
        assert set(module.__all__) == listed[name] - {"abs", "all", "any"}  # `import *` leaves the built-in ones.
        assert all(hasattr(module, member) for member in module.__all__)


def test_objects_show_the_listed_attributes(listed):
    x = np.ones((2, 2))
    memref, out = tc.MemRef.from_array(x), ir.buffer("out", ir.int32)
    m, n, k = (0, 2), (1, 2), (2, 2)
    with tc.ProcessPool(1) as pool:
        things = {
            "PackedMatrix": tc.pack(x),
            "Tensor": tc.asarray(x),
            "ShardedTensor": tc.shard(x, pool),
            "MemRef": memref,
            "MemRef.pack": tc.MemRef.pack([memref]),
            "ProcessPool": pool,
            "DaskPool": tc.DaskPool,
            "A device": pool.devices[0],
            "A fused function": tc.fuse(lambda a: a + a),
            "DType": ir.float32,
            "UOp": out,
            "WmmaMetadata": ir.WmmaMetadata((2, 2, 2), ir.float32, ir.float32, ([m, k], [k, n], [m, n])),
            "CompiledKernel": ir.compile(ir.kernel([out], out.index(0).store(1))),
        }
        for name, thing in things.items():
            assert visible(thing) - PRIVATE.get(name, set()) == listed[name], name
    assert visible(memref.unranked()) == listed["MemRef.pack"]
    for backend in tc.list_backends():
        assert visible(backend) - PRIVATE.get(backend.name, set()) == listed["A backend"], backend.name


def test_a_tensor_borrows_the_listed_attributes():
    sentence = re.search(r"A Tensor borrows (.*?)\.", (DOCS / "tensors.md").read_text(encoding="utf-8"), re.DOTALL)
    assert names_in(sentence[1]) == _BORROWED


@pytest.mark.parametrize("kind", [tc.PackedMatrix, tc.Tensor, tc.ShardedTensor, tc.MemRef])
def test_a_private_constructor_names_the_function_to_call(kind):
    with pytest.raises(TypeError, match=r"(tc|MemRef)\.\w+"):
        kind(np.ones((2, 2)))
