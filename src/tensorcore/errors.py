"""The exceptions that are particular to tensorcore. Bad arguments raise NumPy's own types."""


class BackendUnavailableError(RuntimeError):
    """The backend that was asked for cannot run here. The message gives the reason and the remedy."""
