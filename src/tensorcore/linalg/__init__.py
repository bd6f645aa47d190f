"""Linear algebra, with the names and the meaning of `numpy.linalg`."""

from tensorcore.linalg.elimination import cholesky, det, inv, slogdet, solve
from tensorcore.linalg.norms import norm
from tensorcore.linalg.orthogonal import lstsq, qr
from tensorcore.linalg.spectra import eigh, eigvalsh, matrix_rank, pinv, svd, svdvals

__all__ = [
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matrix_rank",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
]


def __dir__() -> list[str]:
    return list(__all__)


# Pickles name these by their public path, which leaves the modules behind it free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
