"""Models the inner loops of the NEON products with llvm-mca, which needs no Arm machine. These are not measurements.

A loop's share is the time that its multiply-adds would take alone, over the time that the whole loop takes.
"""

from __future__ import annotations

import argparse
import re
import subprocess
from pathlib import Path

NATIVE = Path(__file__).parent.parent / "src" / "native"
CPUS = ("neoverse-n1", "neoverse-v2", "apple-m1")
# As in src/native/CMakeLists.txt.
FLAGS = """-std=c++17 -O2 -ftree-vectorize -ffp-contract=off -fno-tree-reassoc
-fno-schedule-insns -march=armv8.2-a+dotprod -DTC_BYTE_DOT -DTC_ISA=neon -DTC_ISA_HEADER="simd/neon.hpp" """
UNROLLED_MULTIPLY_ADDS = 96
CHAINS = {
    "float32": "float, add_product<float, Vec<float>>",
    "float64": "double, add_product<double, Vec<double>>",
    "int8": "u32, add_quad_products",
}
SOURCE = """#include "gemm/microkernel.hpp"
namespace tc::neon {{
using Chain = LaneChain<{}>;
template void multiply_tile<Chain, Chain::kRows, kTileVectors, false, true>(const Tile&);
}}"""


def output_of(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def multiply_adds(lines: list[str]) -> list[str]:
    return [line for line in lines if line.split()[0] in ("fmla", "sdot")]


def main_loop(assembly: str) -> list[str]:
    """The shortest stretch from a label to a branch back to it that holds the unrolled steps."""
    lines = re.findall(r"^(?:\.L\d+:|\t[a-z].*)$", assembly, re.MULTILINE)
    labels = {line[:-1]: i for i, line in enumerate(lines) if line.endswith(":")}
    loops = [lines[labels.get(line.split()[-1], end) : end + 1] for end, line in enumerate(lines)]
    return min((loop for loop in loops if len(multiply_adds(loop)) >= UNROLLED_MULTIPLY_ADDS), key=len)


def cycles(mca: str, cpu: str, loop: list[str]) -> int:
    report = output_of([mca, "-mtriple=aarch64", "-mattr=+dotprod", f"-mcpu={cpu}"], "\n".join(loop) + "\n")
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="aarch64-linux-gnu-g++")
    parser.add_argument("--mca", default="llvm-mca", help="from LLVM 17 on, it has models of both Neoverse cores")
    args = parser.parse_args()
    print(f"| Share of the multiply-add pipes | {' | '.join(CPUS)} |\n|---|{'--:|' * len(CPUS)}")
    for name, chain in CHAINS.items():
        command = [args.compiler, *FLAGS.split(), f"-I{NATIVE}", "-S", "-o", "-", "-x", "c++", "-"]
        loop = main_loop(output_of(command, SOURCE.format(chain)))
        shares = [cycles(args.mca, cpu, multiply_adds(loop)) / cycles(args.mca, cpu, loop) for cpu in CPUS]
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
