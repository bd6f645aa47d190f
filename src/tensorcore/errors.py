"""The exceptions that are particular to tensorcore. Bad arguments raise NumPy's own types."""


class BackendUnavailableError(RuntimeError):
    """The backend that was asked for cannot run here. The message gives the reason and the remedy."""


class IRError(ValueError):
    """A kernel graph is malformed. The message names the operation and the rule that it breaks."""


class WorkerLostError(RuntimeError):
    """A pool's worker died, and with it a call or the shards that it held. The pool serves the next call."""
