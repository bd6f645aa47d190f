"""Each layer imports only from itself and from those before it, and no files import each other in a circle.

docs/architecture.md says what each layer is for.
"""

import ast
import graphlib
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "src" / "tensorcore"
LAYERS = [
    {"spec"},
    {"errors", "memref", "_system", "_locks", "_shelter", "_namesakes"},
    {"launch"},
    {"_kernels", "_openmp", "_forks", "binding"},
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
SOURCES = sorted(path for kind in ("py", "pyi", "pyx", "pxd") for path in PACKAGE.rglob(f"*.{kind}"))


def nodes_that_run(node):
    """An import under `if TYPE_CHECKING` only names a type for an annotation."""
    yield node
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield from nodes_that_run(child)


def imports_in(text, is_python=True, walk=ast.walk):
    """Those inside functions too, and those by a string that is handed to a loader."""
    yield from re.findall(r"""(?:load|import_module)\(f?["'](tensorcore\.[\w.]+)""", text)
    statements = re.findall(r"^\s*((?:from \S+ )?c?import (?:[\w., ]+$|\([^)]*\)))", text, re.MULTILINE)
    lines = text if is_python else "\n".join(statements).replace("cimport", "import")
    for node in walk(ast.parse(lines)):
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


def test_what_compiled_code_cimports_is_seen():
    text = "from tensorcore.ops cimport (\n    a,\n)\ncimport tensorcore.ir.node\ncdef int f(): pass"
    assert layers_used_by(text, is_python=False) == {"ops", "ir"}


def test_no_module_asks_the_package_for_a_part_that_it_loads_late():
    """`_forks.load` says why."""
    asking = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        for node in nodes_that_run(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module == "tensorcore"
        if any(not alias.name.startswith("_") for alias in node.names)
    ]
    assert asking == []


def text_with_declarations(path):
    return "\n".join(x.read_text(encoding="utf-8") for x in {path, path.with_suffix(".pxd")} if x.exists())


def circle_in(package):
    """Some modules of which each imports the next and the last is the first, or None."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for kind in ("py", "pyx")
        for path in package.rglob(f"*.{kind}")
    }
    graph = {}
    for module, path in paths.items():
        names = imports_in(text_with_declarations(path), path.suffix == ".py", nodes_that_run)
        graph[module] = {name if name in paths else name.rpartition(".")[0] for name in names} & paths.keys()
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return None


def test_no_files_import_each_other_in_a_circle():
    assert circle_in(PACKAGE) is None


@pytest.mark.parametrize(
    ("text", "is_circle"),
    [
        ("from tensorcore.a import f", True),
        ("def g():\n    from tensorcore import a", True),
        ("def g():\n    load('tensorcore.a')", True),
        ("if TYPE_CHECKING:\n    from tensorcore.a import f", False),
    ],
)
def test_a_circle_is_seen_however_it_is_closed(tmp_path, text, is_circle):
    package = tmp_path / "tensorcore"
    (package / "inner").mkdir(parents=True)
    (package / "a.py").write_text("import tensorcore.inner.b")
    (package / "inner" / "b.py").write_text(text)
    assert bool(circle_in(package)) == is_circle


def test_only_the_cuda_backend_and_the_registry_know_it_by_name():
    naming = [
        str(path.relative_to(PACKAGE))
        for path in SOURCES
        if re.search(r"""backends\.cuda|\bCUDA\b *[,)=]|is (not )?CUDA|== ["']cuda|\bGpu""", path.read_text("utf-8"))
    ]
    assert [name for name in naming if not name.startswith(("backends/cuda/", "ir/"))] == ["backends/registry.py"]
