"""Linear algebra, with the names and the meaning of `numpy.linalg`.

Small matrices have kernels of their own, which factorise one in each lane of a vector register. They serve Cholesky and
LU up to 16 x 16, and QR up to 16 x 12. `eigh` up to 8 x 8 and `svd` up to 16 x 8 use Jacobi rotations there. A larger
`svd` begins with QR if one side is at least 1.5 times the other. `lstsq` forms singular vectors only if the rank is not
full.
"""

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
