"""The Tensor: views, operators, and the protocols of NumPy and DLPack."""
