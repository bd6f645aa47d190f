"""Run a Python program with NumPy accelerated, in its worker processes too."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from typing import NoReturn

from tensorcore import _openmp, _system
from tensorcore.accelerator import inheritance

_OPTIONS = {
    "--report": "end with a table of what ran on our kernels, and what was left to NumPy",
    "--strict": "raise at a call that is left to NumPy although its bits may vary, and then exit with a failure",
    "--no-compile": "leave the program's statements and loops to Python",
    "--no-libraries": "leave other libraries' BLAS, LAPACK, C library and threads alone",
}


def _parser() -> argparse.ArgumentParser:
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


def run(arguments: list[str]) -> NoReturn:
    """Python itself takes the place of this process, so the program sees no difference."""
    parser = _parser()
    own = next((i for i, x in enumerate(arguments) if not x.startswith("--") and x != "-h"), len(arguments))
    options = parser.parse_args(arguments[:own])
    flags, program = _split_options(_split_options(sys.orig_argv[1:])[0] + arguments[own:])
    if program in ([], ["-m"]):
        parser.error("name a script, or a module after -m")
    if {"-E", "-I", "-S"} & set(flags):
        parser.error("Python's options -E, -I and -S would keep the program from being accelerated")
    if options.no_compile and options.compile is not None:
        parser.error("--compile and --no-compile contradict each other")
    packages = [] if options.compile is None else options.compile.split(",")
    if not all(part.isidentifier() for name in packages for part in name.split(".")):
        parser.error(f"--compile takes names as they are imported, such as sklearn, not {options.compile!r}")
    log = ""
    if options.report or options.strict:
        descriptor, log = tempfile.mkstemp(prefix="tensorcore-report-")
        os.close(descriptor)
    variables = inheritance.variables(
        strict=options.strict,
        report=options.report,
        compile=packages or not options.no_compile,
        libraries=not options.no_libraries,
        log=log,
    )
    with _openmp.on_all_places():
        _system.become([sys.executable, *flags, *program], dict(os.environ) | variables)
