"""The public operations: each coerces its operands, checks and promotes them, and hands a request to a backend."""
