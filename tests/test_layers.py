"""Each layer imports only from itself and from those before it. docs/architecture.md says what each is for."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "src" / "tensorcore"
LAYERS = [
    {"spec"},
    {"errors", "memref", "_system", "_locks"},
    {"_kernels", "_native", "_openmp", "_forks", "binding"},
    {"ir"},
    {"formula"},
    {"backends"},
    {"ops", "linalg"},
    {"tensor"},
    {"accelerator"},
    {"__init__"},
    {"cli", "__main__"},
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
SOURCES = sorted(path for kind in ("py", "pyi", "pyx", "pxi", "pxd") for path in PACKAGE.rglob(f"*.{kind}"))


def imports_in(text, is_python=True):
    """Those inside functions too, and those by a string that is handed to a loader."""
    yield from re.findall(r"""(?:load|import_module)\(f?["'](tensorcore\.\w+)""", text)
    lines = text if is_python else "\n".join(re.findall(r"^\s*((?:from \S+ )?import [\w., ]+)$", text, re.MULTILINE))
    for node in ast.walk(ast.parse(lines)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layers_used_by(text, is_python=True):
    names = [name.split(".") for name in imports_in(text, is_python)]
    return {name[1] if name[1:] and name[1] in RANKS else "__init__" for name in names if name[0] == "tensorcore"}


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_nothing_from_a_later_layer(path):
    own = RANKS[path.relative_to(PACKAGE).parts[0].split(".")[0]]
    used = layers_used_by(path.read_text(encoding="utf-8"), path.suffix in (".py", ".pyi"))
    assert {name for name in used if RANKS[name] > own} == set()


def test_every_spelling_of_an_import_is_seen():
    text = "import tensorcore.ir.node\nfrom tensorcore import ops\ndef f():\n    from tensorcore.tensor import base\n"
    text += "    load('tensorcore.formula.graph')\n    import tensorcore"
    assert layers_used_by(text) == {"ir", "ops", "tensor", "formula", "__init__"}


def test_only_the_cuda_backend_and_the_registry_know_it_by_name():
    naming = [
        str(path.relative_to(PACKAGE))
        for path in SOURCES
        if re.search(r"""backends\.cuda|\bCUDA\b *[,)=]|is (not )?CUDA|== ["']cuda|\bGpu""", path.read_text("utf-8"))
    ]
    assert [name for name in naming if not name.startswith(("backends/cuda/", "ir/"))] == ["backends/registry.py"]
