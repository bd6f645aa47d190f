"""Measure this machine's peak arithmetic and bandwidth with ceilings.cpp. Needs Linux, and a compiler with OpenMP."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import tensorcore as tc

ARITHMETIC = {
    "float32": "float32 FMA",
    "float64": "float64 FMA",
    "bfloat16": "bfloat16 multiply-add",
    "int8": "exact 8-bit multiply-add",
    "int16": "16-bit multiply-add",
    "int32": "32-bit multiply",
    "int64": "64-bit multiply",
}
LEVELS = {"l2": "L2", "llc": "last-level cache", "memory": "memory"}
NAMES = {
    **ARITHMETIC,
    **{f"{level}_{way}": f"{name} {way}" for level, name in LEVELS.items() for way in ("read", "copy")},
}
# A call on no more data than this spends its time on being called.
OVERHEAD_BYTES = 4096


@dataclass(frozen=True)
class Work:
    """The least that one call must do."""

    operations: float
    unit: str | None  # a key of ARITHMETIC, or None where no measured peak bounds the operations
    read: int
    written: int


@dataclass(frozen=True)
class Machine:
    """Rates are in operations or bytes a second, and cache sizes in bytes, for all threads together."""

    cpu: str
    threads: int
    caches: dict[str, int]
    rates: dict[str, float]

    def floor(self, work: Work) -> float:
        """The least time for the work, or 0 for pure overhead."""
        if work.read + work.written <= OVERHEAD_BYTES:
            return 0
        return max(self.traffic(work), work.operations / self.rates[work.unit] if work.unit else 0)

    def traffic(self, work: Work) -> float:
        """Seconds of reading and writing, if each cache keeps all that it can hold from one call to the next."""
        seconds, left = 0.0, work.read + work.written
        for level in LEVELS:
            held = min(left, self.caches.get(level, left))
            seconds += held / max(self.rates[f"{level}_copy"], self.rates[f"{level}_read"])
            left -= held
        return seconds

    def describe_rates(self) -> list[tuple[str, str]]:
        return [
            (NAMES[key], f"{rate / 1e9:.0f} {'GOP' if key in ARITHMETIC else 'GB'}/s")
            for key, rate in self.rates.items()
        ]


def output(*command: object, **environment: str) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, env=os.environ | {"LC_ALL": "C"} | environment)


def measure(seconds: float) -> Machine:
    threads = tc.get_num_threads()
    cpu = {name: value.strip() for name, _, value in (line.partition(":") for line in output("lscpu").splitlines())}
    levels = {int(row["level"]): row for row in json.loads(output("lscpu", "--caches", "--bytes", "--json"))["caches"]}
    l2, llc = (min(int(levels[i]["all-size"]), threads * int(levels[i]["one-size"])) for i in (2, max(levels)))
    # Each working set fits well inside its level, and overflows the one before.
    sizes = l2 // 2, min(4 * l2, (l2 + llc) // 2), max(8 * llc, 2**29)
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "ceilings"), Path(__file__).with_suffix(".cpp")
        flags = "-std=c++17", "-O2", "-march=native", "-ffp-contract=fast", "-fopenmp"
        output(*shlex.split(os.environ.get("CXX", "c++")), *flags, source, "-o", program)
        lines = output(program, threads, seconds, *sizes, OMP_PROC_BIND="spread").splitlines()
    rates = {name: float(rate) for name, rate in map(str.split, lines)}
    rates["int64"] = max(rates["int64"], rates["int32"] / 3)  # It can be made of three narrower multiplications.
    return Machine(
        f"{cpu['Model name']} ({cpu['Architecture']}{', virtual' * ('Hypervisor vendor' in cpu)})",
        threads,
        {"l2": l2, "llc": llc},
        rates,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.1, help="the length of one round")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    args = parser.parse_args()
    machine = measure(args.seconds)
    print(f"{machine.cpu}, {machine.threads} threads")
    for name, rate in machine.describe_rates():
        print(f"{name:26}{rate:>12}")
    if args.json:
        args.json.write_text(json.dumps(asdict(machine), indent=1))


if __name__ == "__main__":
    main()
