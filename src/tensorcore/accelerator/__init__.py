"""Runs NumPy's own functions on our kernels. This is the only code that hooks them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager

from tensorcore.accelerator import leftovers, switch


class _Acceleration(AbstractContextManager[None]):
    """It is in force from the start. The first ``with`` takes that over, and each later one makes its own request."""

    def __init__(self, strict: bool, compiled: bool | list[str], libraries: bool) -> None:
        self._compiled, self._libraries = compiled, libraries
        self._listener = leftovers.refuse if strict else None
        self._tokens: list[object] = []
        self._request()
        self._was_entered = False

    def _request(self) -> None:
        token = object()
        switch.request(token, self._listener, self._libraries, self._compiled)
        self._tokens.append(token)

    def __enter__(self) -> None:
        if self._was_entered:
            self._request()
        self._was_entered = True

    def __exit__(self, *exception: object) -> None:
        if self._tokens:
            switch.withdraw(self._tokens.pop())


def accelerate(
    strict: bool = False, *, compile: bool | Iterable[str] = True, libraries: bool = True
) -> AbstractContextManager[None]:
    """Make NumPy's own functions compute on our kernels, in every thread and library of this process.

    It lasts until the process ends, or in a ``with`` statement until the block does. Calls may nest: NumPy is restored
    when the last one is over. Python processes that start meanwhile, such as joblib's workers, are accelerated too.

    Results may differ from plain NumPy's. Floating values change in their last bits, or by more where NumPy's error is
    large. Eigenvectors and singular vectors may change sign, and so may data that is made from them. Equal keys keep
    their order in a sort or partition, which changes the indices of ties. Seeded draws change in their last bits, and
    those of ``multivariate_normal`` can change altogether if eigenvalues of the covariance repeat.

    Parameters
    ----------
    strict : bool
        Raise RuntimeError at a call that is left to NumPy although its bits may depend on the machine.
    compile : bool or list of str
        Compile the array statements and loops of the program's own source, which changes nothing but their speed. A
        list names installed packages to compile as well. Loops are compiled in modules that are imported from now on.
    libraries : bool
        Also hold the bits of other libraries' compiled code: its calls of BLAS, LAPACK and the C library's functions,
        such as ``exp``, and scikit-learn's use of threads. That is done while any call that is in force asks for it.

    Raises
    ------
    RuntimeError
        If this version of NumPy cannot be accelerated. Nothing has been changed then.
    TypeError
        If `compile` is neither a bool nor a list of names.

    Examples
    --------
    >>> x = np.linspace(0, 1, 5000)
    >>> with tc.accelerate():
    ...     total = np.exp(x).sum()
    >>> total == tc.sum(tc.exp(x))
    np.True_
    """
    compiled = compile if isinstance(compile, bool | str) or not isinstance(compile, Iterable) else list(compile)
    if not (isinstance(compiled, bool) or (isinstance(compiled, list) and all(isinstance(x, str) for x in compiled))):
        raise TypeError(f"accelerate: compile takes True, False or a list of packages' names, not {compile!r}")
    return _Acceleration(strict, compiled, libraries)
