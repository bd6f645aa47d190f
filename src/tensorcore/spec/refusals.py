"""The exceptions by which our checks refuse a call's arguments. To a caller they are ValueError and TypeError."""


class Refusal(Exception):
    """Nothing has been written. The accelerator then lets NumPy have the call, as it does for no other exception."""


class BadValueError(Refusal, ValueError):
    pass


class BadTypeError(Refusal, TypeError):
    pass
