"""The manual's examples run and its links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tests of these pages' subjects run their examples, with the fixtures that they need.
RUN_ELSEWHERE = {"cuda.md", "fuse.md", "ir.md", "sharding.md"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [(page.parent / path if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.name not in {*RUN_ELSEWHERE, "memref.md"}],
    ids=lambda page: page.name,
)
def test_examples_run(require, page):
    code = "\n".join(blocks(page, "python"))
    if "import torch" in code:
        require("torch")
    exec(code, {})


def test_the_mlir_example_compiles_and_runs(tmp_path, monkeypatch):
    if not os.environ.get("CI") and not all(map(shutil.which, ["mlir-opt-16", "llc-16", "cc"])):
        pytest.skip("on Debian: apt install gcc mlir-16-tools llvm-16")
    (kernel,), (commands,), (code,) = (blocks(ROOT / "docs/memref.md", kind) for kind in ("mlir", "sh", "python"))
    monkeypatch.chdir(tmp_path)
    Path("twice.mlir").write_text(kernel)
    subprocess.run(["bash", "-eo", "pipefail", "-c", commands], check=True)
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_the_readme_repeats_the_figures_that_the_benchmarks_wrote():
    readme, page = (" ".join(x.read_text("utf-8").split()) for x in (PAGES[0], ROOT / "docs/performance.md"))
    programs, calls = re.findall(r"has a median of (\S+) .*? runs from (\S+) to (\S+)\. ", page)
    assert f"{float(programs[0]):.1f} times as fast, from {programs[1]} to {float(programs[2]):.1f} times" in readme
    assert f"a median of {calls[0]} times" in readme
    assert f"The worst case is {calls[1]}." in readme
