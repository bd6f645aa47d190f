"""Which code is compiled in a real process, with the real policy, and what the report says of it."""

import codecs
import os
import re
import subprocess
import sys

import pytest
from source_programs import needs_compiling

import tensorcore as tc

pytestmark = needs_compiling

RUN = ["-m", "tensorcore", "run"]
# Python would take minutes for the whole loop, so each program ends once it has been compiled.
WORK = """import numpy as np
def work():
    from tensorcore.accelerator.source import guards
    if not guards.is_guarded(work):
        return "plain"
    x, before = np.zeros(1), guards.accounts()[3]
    while guards.accounts()[3] < before + 0.5:
        for i in range(1_000_000):
            x[0] = 0.5 * x[0] + i % 7
    return "compiled"
"""
SCRIPT = f"{WORK}print(work(), ascii('é'))\n"


@pytest.fixture
def python(tmp_path):
    def run(*arguments, typed="", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_bytes(text.encode() if type(text) is str else text)
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages"), "IPYTHONDIR": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, input=typed, capture_output=True, text=True,
            timeout=240, check=False,
        )  # fmt: skip
        return done.stdout.strip(), done.stderr

    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["main.py"], "compiled"), (["-m", "main"], "compiled"), (["--no-compile", "main.py"], "plain")],
)
def test_the_main_module_is_compiled(python, arguments, expected):
    assert python(*RUN, *arguments, main=SCRIPT) == (f"{expected} '\\xe9'", "")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SCRIPT.replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n{SCRIPT}".replace("    ", "\t").encode("latin-1"),
        SCRIPT.replace("\n", "\r").rstrip().encode(),
    ],
    ids=["BOM and CRLF", "Latin-1 and tabs", "CR"],
)
def test_a_script_is_compiled_however_it_was_saved(python, saved):
    assert python(*RUN, "main.py", main=saved) == ("compiled '\\xe9'", "")


def test_a_script_from_a_pipe_runs_uncompiled(python):
    assert python(*RUN, "-", typed=WORK + "print(work())") == ("plain", "")


@pytest.mark.parametrize(("options", "expected"), [([], "compiled plain"), (["--compile=theirs"], "compiled compiled")])
def test_installed_packages_are_compiled_only_if_named(python, tmp_path, options, expected):
    (tmp_path / "site-packages").mkdir()
    files = {
        "mine": WORK,
        "site-packages/theirs": WORK,
        "main": "import mine, theirs; print(mine.work(), theirs.work())",
    }
    assert python(*RUN, *options, "main.py", **files) == (expected, "")
    assert python("main.py") == ("plain plain", "")


def test_accelerate_compiles_what_is_imported_while_it_lasts(python):
    main = "import tensorcore as tc\nwith tc.accelerate():\n    import one\n    print(one.work())\n"
    main += "import two\nprint(two.work())"
    assert python("main.py", main=main, one=WORK, two=WORK) == ("compiled\nplain", "")


def test_ipythons_cells_are_compiled(python, require):
    require("IPython")
    main = "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
    main += f"for cell in ('%load_ext tensorcore', {WORK!r}, 'print(work())'):\n    shell.run_cell(cell)"
    assert python("main.py", main=main) == ("compiled", "")


def test_a_busy_function_without_a_loop_is_found(python):
    main = """import numpy as np
from tensorcore.accelerator.source import guards
def step(u):
    return u * u + 2 * u
u = np.ones(50_000)
print(next(True for _ in range(200_000) if step(u) is u or guards.is_guarded(step)))
"""
    assert python(*RUN, "main.py", main=main) == ("True", "")


def test_a_file_that_changes_under_a_program_is_not_believed(python):
    edited = "import numpy as np\ndef step(u):\n    return u * u - 2 * u\n"
    main = f"""import numpy as np, pathlib, stale
pathlib.Path("stale.py").write_text({edited!r})
u = np.ones(50_000)
print({{float(stale.step(u)[0]) for _ in range(5000)}})
"""
    assert python(*RUN, "main.py", main=main, stale=edited.replace("-", "+")) == ("{3.0}", "")


def test_compiling_repeats_no_warning_and_adds_none(python):
    main = f"{WORK}def warn():\n    np.ones(1) / 0\nwarn(), work(), warn(), 1 is 1\n"
    assert python(*RUN, "main.py", main=main)[1] == python(*RUN, "--no-compile", "main.py")[1] != ""


@pytest.mark.parametrize(
    "extreme",
    [
        "x = 0\n" + "for i in range(2):\n    x += 1\n" * 40_000,
        "x = 0\n" + "".join(f"{' ' * depth}for i{depth} in range(1):\n" for depth in range(20)) + " " * 20 + "x += 1\n",
        "import numpy as np\nu = np.ones(9)\nfor i in range(300):\n    x = (u" + " + u" * 900 + ").sum()\n",
    ],
    ids=["large", "nested", "deep"],
)
def test_source_past_our_limits_runs(python, extreme):
    assert python(*RUN, "--compile=__main__", "main.py", main=f"{extreme}print(x)") == python("main.py")


def test_the_report_names_what_was_not_compiled_and_why(python):
    main = f"""{WORK}
import time; from tensorcore.accelerator.source.modules import scopes
x, seen, (inner,) = np.zeros(1), set(), [y for x in scopes for y in x.heads.values() if y.node.lineno == 15]
while time.process_time() < 2 or not (inner.history and inner.history.reason):
    for i in range(100_000):
        x[0] += 1
        seen.add(i % 7)
work()
"""
    rows = python(*RUN, "--report", "main.py", main=main)[1].split("tensorcore: ")[3].splitlines()
    assert "not compiled" in rows[0]
    assert re.fullmatch(r" +[\d.]+ s  .*main.py:17  it calls `seen.add`", rows[1])
    assert not any(re.search("main.py:[89] ", row) for row in rows)


def test_without_llvmlite_the_report_asks_for_it(python):
    main = "import sys, numpy as np\nsys.modules['llvmlite'] = None\nx = np.zeros(1)\n"
    main += "for i in range(1_000_000):\n    x[0] += i % 2\nprint(x)"
    out, err = python(*RUN, "--report", "main.py", main=main)
    assert out == "[500000.]"
    assert "main.py:4  compiling it needs the extra `jit`" in err


@pytest.mark.parametrize("options", [["--compile=a b"], ["--compile="], ["--compile=a", "--no-compile"]])
def test_run_refuses_options_that_make_no_sense(python, options):
    out, err = python(*RUN, *options, "main.py", main="print(1)")
    assert (out, "error: --compile" in err) == ("", True)


@pytest.mark.parametrize("wrong", ["scipy", None, 1, [1]])
def test_accelerate_refuses_what_is_no_list_of_names(wrong):
    with pytest.raises(TypeError, match="compile takes"):
        tc.accelerate(compile=wrong)


def test_files_that_a_program_leaves_open_are_written(python, tmp_path):
    unclosed = WORK + "out = open(__name__, 'w')\nout.write(work())\n"
    assert python(*RUN, "main.py", main=f"import other\n{unclosed}", other=unclosed) == ("", "")
    assert [(tmp_path / name).read_text() for name in ("__main__", "other")] == ["compiled"] * 2


def test_a_loop_runs_where_nothing_can_be_imported(python):
    main = """import sys, numpy as np
class Late:
    def __del__(self):
        x = 0
        for i in range(200_000):
            x += i
        print(x)
late = Late()
"""
    assert python(*RUN, "main.py", main=main) == ("19999900000", "")


@pytest.mark.parametrize(
    "statement",
    ["word = word[::-1]", "seen[i % 9] = i", "seen.get(i)", "n = len(f'{i}')", "random.random()", "n = spell(word)"],
)
def test_plain_python_does_not_load_the_compiler(python, statement):
    main = f"""import numpy, random, sys, time
from tensorcore.accelerator.source.modules import scopes
def spell(word):
    for letter in word:
        last = letter
word, seen, _, end = "word", {{}}, spell("w" * 10**7), time.process_time() + 0.8
while time.process_time() < end:
    for i in range(100_000):
        {statement}
(reason,) = [y.history.reason for x in scopes for y in x.heads.values() if y.node.lineno == 8]
print(bool(reason), "tensorcore.ir" in sys.modules)
"""
    assert python(*RUN, "main.py", main=main) == ("True False", "")
