"""Runs NumPy's own functions on our kernels. This is the only code that touches NumPy's insides."""

from __future__ import annotations

from contextlib import AbstractContextManager

from tensorcore.accelerator import leftovers, switch


class _Acceleration(AbstractContextManager[None]):
    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        switch.withdraw(self)


def accelerate(strict: bool = False) -> AbstractContextManager[None]:
    """Make NumPy's own functions compute on our kernels, in every thread and library of this process.

    It lasts until the process ends, or in a ``with`` statement until the block does. Calls may nest: NumPy is restored
    when the last one is over. Only the last bits of floating results change.

    Parameters
    ----------
    strict : bool
        Raise RuntimeError at a call that is left to NumPy although its bits may depend on the machine.

    Raises
    ------
    RuntimeError
        If this version of NumPy cannot be accelerated. Nothing has been changed then.

    Examples
    --------
    >>> x = np.linspace(0, 1, 5000)
    >>> with tc.accelerate():
    ...     total = np.exp(x).sum()
    >>> total == tc.sum(tc.exp(x))
    np.True_
    """
    acceleration = _Acceleration()
    switch.request(acceleration, leftovers.refuse if strict else None)
    return acceleration
