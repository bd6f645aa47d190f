"""``python -m tensorcore compare`` says whether a program prints the same on an older machine."""

import subprocess
import sys

import pytest

SUM = "import numpy as np; print(np.exp(np.linspace(0, 1, 99_999)).sum().hex())\n"
THREADS = "import os; print('threads', os.environ.get('NUMBA_NUM_THREADS'))\n"


def compare(folder, source, *arguments):
    (folder / "program.py").write_text(source)
    command = [sys.executable, "-m", "tensorcore", "compare", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("program", [["program.py"], ["-m", "program"]])
def test_the_same_output(tmp_path, program):
    source = f"{SUM}import sys; assert sys.argv[1:] == ['-h', 'a b']"
    assert compare(tmp_path, source, *program, "-h", "a b") == (0, "Both runs printed the same 1 line.\n")


def test_the_first_line_that_differs_is_shown(tmp_path):
    expected = "Line 2 differs.\n  this machine:      threads None\n  the older machine: threads 1\n"
    assert compare(tmp_path, SUM + THREADS * 2, "program.py") == (1, expected)


@pytest.mark.parametrize(
    ("source", "arguments", "complaint"),
    [
        (f"{SUM}raise SystemExit(3)", ["program.py"], "ended with status 3"),
        ("", ["program.py"], "printed nothing"),
        ("", [], "name a script"),
    ],
)
def test_it_does_not_vouch_for_a_run_that_shows_nothing(tmp_path, source, arguments, complaint):
    status, output = compare(tmp_path, source, *arguments)
    assert (status, complaint in output) == (2, True)
