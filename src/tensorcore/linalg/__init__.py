"""Linear algebra, with the names and the meaning of `numpy.linalg`."""

from tensorcore.linalg.norms import norm

__all__ = ["norm"]


def __dir__() -> list[str]:
    return list(__all__)


# Pickles name these by their public path, which leaves the modules behind it free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
