"""Times a tiny NumPy program as a process: in plain Python, after `import tensorcore`, and under `run`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = "import numpy as np\nx = np.arange(10.0)\ny = np.exp(x).sum() + x @ x\n"
ROUNDS = 40


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain, importing = Path(folder, "plain.py"), Path(folder, "importing.py")
        plain.write_text(PROGRAM, "utf-8")
        importing.write_text("import tensorcore\n" + PROGRAM, "utf-8")
        ways = {"plain": [plain], "import tensorcore": [importing], "run": ["-m", "tensorcore", "run", plain]}
        times: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(ROUNDS):
            for way, arguments in ways.items():
                start = time.perf_counter()
                subprocess.run([sys.executable, *arguments], check=True)
                times[way].append(time.perf_counter() - start)
    medians = {way: statistics.median(seconds) for way, seconds in times.items()}
    for way, median in medians.items():
        print(f"{way:18}{median * 1e3:6.1f} ms  {median / medians['plain']:5.2f} times as long")


if __name__ == "__main__":
    main()
