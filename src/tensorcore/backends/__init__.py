"""The places where an operation can run, behind one protocol."""
