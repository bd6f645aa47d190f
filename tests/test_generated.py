"""The committed files that are made from the tables."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def check(root):
    return subprocess.run([sys.executable, "-m", "tools.generate", "--check"], cwd=root, capture_output=True, text=True)


def test_no_generated_file_is_stale():
    done = check(ROOT)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_changed_row_makes_them_stale(tmp_path):
    for folder in ("src", "tools", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    table = tmp_path / "src/tensorcore/spec/operations.py"
    table.write_text(table.read_text("utf-8").replace("The exponential.", "e to the x."), "utf-8")
    done = check(tmp_path)
    assert done.returncode == 1
    assert "functions.py is stale" in done.stdout
    assert "operations.md is stale" in done.stdout
