"""Run a Python program with NumPy accelerated, in its worker processes too."""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from tensorcore import _openmp, _system

_STARTUP = Path(__file__).parent.parent / "accelerator" / "startup"
_OPTIONS = {
    "--report": "end with a table of what ran on our kernels, and what was left to NumPy",
    "--strict": "raise an error at a call that is left to NumPy although its bits may depend on the machine",
}


def _parser() -> argparse.ArgumentParser:
    usage = "python -m tensorcore run [--report] [--strict] (script.py | -m module) [args]"
    parser = argparse.ArgumentParser("python -m tensorcore run", usage, __doc__, allow_abbrev=False)
    for option, meaning in _OPTIONS.items():
        parser.add_argument(option, action="store_true", help=meaning)
    return parser


def run(arguments: list[str]) -> NoReturn:
    """Python itself takes the place of this process, so the program sees no difference."""
    parser = _parser()
    own = next((i for i, x in enumerate(arguments) if not x.startswith("--") and x != "-h"), len(arguments))
    options, program = parser.parse_args(arguments[:own]), arguments[own:]
    if program in ([], ["-m"]):
        parser.error("name a script, or a module after -m")
    flags = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv)]
    if flags[-1:] == ["-m"]:
        flags.pop()
    # A flag before the program is one of Python's own.
    is_isolated = program[0].startswith("-") and program[0][1:2] not in "mc" and set(program[0]) & set("EIS")
    if sys.flags.ignore_environment or sys.flags.no_site or is_isolated:
        parser.error("Python's options -E, -I and -S would keep the program from being accelerated")
    log = ""
    if options.report:
        descriptor, log = tempfile.mkstemp(prefix="tensorcore-report-")
        os.close(descriptor)
    settings = {"strict": options.strict, "log": log, "prefix": sys.prefix}
    path = os.pathsep.join(filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")]))
    environment = dict(os.environ) | {"PYTHONPATH": path, "TENSORCORE_RUN": json.dumps(settings)}
    with _openmp.on_all_places():
        _system.become([sys.executable, *flags, *program], environment)
