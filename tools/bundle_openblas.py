"""Copies the OpenBLAS of the package scipy-openblas32 and its licences into a folder, if that package is installed.

The copy gets another name, inside and out, so that neither the loader nor threadpoolctl takes it for SciPy's own.
"""

import shutil
import sys
from importlib import metadata
from pathlib import Path

THEIR_NAME, OUR_NAME = "libscipy_openblas.so", "libtensorcore_la.so"


def bundle(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # The package is never imported, since that would load the library for all to see.
    for distribution in metadata.distributions(name="scipy-openblas32"):
        files = {file.name: Path(file.locate()) for file in distribution.files or ()}
        library = files[THEIR_NAME].read_bytes()
        theirs = f"\0{THEIR_NAME}\0".encode()
        folder.mkdir()
        (folder / OUR_NAME).write_bytes(library.replace(theirs, f"\0{OUR_NAME}".encode().ljust(len(theirs), b"\0")))
        shutil.copy(files["LICENSE.txt"], folder)
        return


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
