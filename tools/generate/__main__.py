"""Writes the generated files, or with --check names those that are stale."""

from __future__ import annotations

import argparse
import sys
import types
from importlib.machinery import PathFinder
from pathlib import Path

ROOT = Path(__file__).parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    # These two packages load the extension, which cannot be built until the files here are written.
    for name in ("tensorcore", "tensorcore.ir"):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(ROOT.joinpath("src", *name.split(".")))]
    sys.meta_path.insert(0, PathFinder)  # An editable install would supply the tables of its own checkout.
    from tools.generate import functions, kernels, manual, scalars, tables

    notice = "Generated from src/tensorcore/spec/ by `make generate`; do not edit."
    files = {
        "src/native/generated/tables.hpp": f"// {notice}\n{tables.header()}",
        "src/native/generated/operations.hpp": f"// {notice}\n{kernels.header()}",
        "src/native/generated/kernels.cpp": f"// {notice}\n{kernels.source()}",
        "src/native/generated/function_kernels.cpp": f"// {notice}\n{kernels.functions_source()}",
        "src/native/generated/scalar_kernels.cpp": f"// {notice}\n{scalars.source()}",
        "src/native/generated/short_cuts.hpp": f"// {notice}\n{scalars.short_cuts_header()}",
        "src/tensorcore/ops/generated/functions.py": f"# {notice}\n{functions.module()}",
        "docs/operations.md": f"<!-- {notice} -->\n{manual.page()}",
    }
    stale = [
        name for name, text in files.items() if not (ROOT / name).exists() or (ROOT / name).read_text("utf-8") != text
    ]
    for name in stale:
        print(f"{name} is stale; run `make generate`" if check else f"writing {name}")
        if not check:
            (ROOT / name).write_text(files[name], "utf-8")
    return int(check and bool(stale))


sys.exit(main())
