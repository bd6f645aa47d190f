"""The manual's examples run, and it mentions every public name."""

import re
from pathlib import Path

import pytest

import tensorcore as tc

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/tensors.md", "docs/interop.md"])
def test_examples_run(require, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    if any("import torch" in block for block in blocks):
        require("torch")
    exec("\n".join(blocks), {})


def test_every_public_name_is_documented():
    code = " ".join(re.findall(r"`+([^`]+)`+", "\n".join(page.read_text() for page in PAGES)))
    assert set(tc.__all__) - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
