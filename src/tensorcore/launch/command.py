"""Run a Python program with NumPy accelerated, in its worker processes too."""

from __future__ import annotations

import os
import sys

from tensorcore import _system
from tensorcore.launch.variables import variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import NoReturn

_OPTIONS = {
    "--report": "end with a table of what ran on our kernels, and what was left to NumPy",
    "--strict": "raise at a call that is left to NumPy although its bits may vary, and then exit with a failure",
    "--no-compile": "leave the program's statements and loops to Python",
    "--no-libraries": "leave other libraries' BLAS, LAPACK, C library and threads alone",
}


def _parser() -> argparse.ArgumentParser:
    import argparse  # It takes longer to load than all the rest.

    options = "[--report] [--strict] [--compile=NAME,NAME | --no-compile] [--no-libraries]"
    usage = f"python -m tensorcore run {options} (script.py | -m module) [args]"
    parser = argparse.ArgumentParser("python -m tensorcore run", usage, __doc__, allow_abbrev=False)
    for option, meaning in _OPTIONS.items():
        parser.add_argument(option, action="store_true", help=meaning)
    parser.add_argument("--compile", metavar="NAME,NAME", help="compile these installed packages' source too")
    return parser


def _split_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Python's own options, one to a word and each followed by its value; and the rest, which names the program."""
    options, rest = [], list(arguments)
    while rest and rest[0].startswith("-") and rest[0][1:2] not in ("", "m", "c") and rest[0] != "--":
        word = rest.pop(0)
        if word in ("-W", "-X", "--check-hash-based-pycs"):
            options += [word, *rest[:1]]
            del rest[:1]
        elif word[1] in "WX-" or len(word) == 2:
            options.append(word)
        else:
            rest[:0] = [word[:2], f"-{word[2:]}"]
    return options, rest


def _settings(words: list[str]) -> dict[str, object]:
    settings: dict[str, object] = {"strict": False, "report": False, "compile": True, "libraries": True, "log": ""}
    if not words:
        return settings
    parser = _parser()
    options = parser.parse_args(words)
    if options.no_compile and options.compile is not None:
        parser.error("--compile and --no-compile contradict each other")
    packages = [] if options.compile is None else options.compile.split(",")
    if not all(part.isidentifier() for name in packages for part in name.split(".")):
        parser.error(f"--compile takes names as they are imported, such as sklearn, not {options.compile!r}")
    settings.update(strict=options.strict, report=options.report, libraries=not options.no_libraries)
    return settings | {"compile": packages or not options.no_compile}


def run(arguments: list[str]) -> NoReturn:
    """Python itself takes the place of this process, so the program sees no difference."""
    own = next((i for i, x in enumerate(arguments) if x == "--" or (x[:2] != "--" and x != "-h")), len(arguments))
    settings = _settings(arguments[:own])
    flags, program = _split_options(_split_options(sys.orig_argv[1:])[0] + arguments[own:])
    if program in ([], ["-m"], ["--"]):
        _parser().error("name a script, or a module after -m")
    if {"-E", "-I", "-S"} & set(flags):
        _parser().error("Python's options -E, -I and -S would keep the program from being accelerated")
    if settings["report"] or settings["strict"]:
        import tempfile

        descriptor, settings["log"] = tempfile.mkstemp(prefix="tensorcore-report-")
        os.close(descriptor)
    _system.become([sys.executable, *flags, *program], dict(os.environ) | variables(**settings))


def run_if_asked() -> None:
    """``python -m tensorcore run`` must import the package first. This spares it the rest of that, and NumPy."""
    program = _split_options(sys.orig_argv[1:])[1] if sys.argv[:1] == ["-m"] else []
    if program[:2] != ["-m", "tensorcore"] and program[:1] != ["-mtensorcore"]:
        return
    if sys.path[0] == os.getcwd():  # It may have a file that is named like a standard module.
        del sys.path[0]
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2:])
