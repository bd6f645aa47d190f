"""``python -m tensorcore run | compare | info | verify | bench``."""

import argparse
import sys

from tensorcore import _openmp
from tensorcore.cli import bench, compare, info, verify
from tensorcore.launch import command as run

_COMMANDS = {"run": run, "compare": compare, "info": info, "verify": verify, "bench": bench}


def _main() -> int:
    if sys.argv[1:2] == ["run"]:  # What follows belongs to the program, whatever it looks like.
        with _openmp.on_all_places():
            run.run(sys.argv[2:])
    if sys.argv[1:2] == ["compare"]:
        return compare.run(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="python -m tensorcore")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        commands.add_parser(name, help=module.__doc__, description=module.__doc__)
    status: int = _COMMANDS[parser.parse_args().command].run()
    return status


if __name__ == "__main__":
    sys.exit(_main())
