"""The Tensor: views, operators, and the protocols of NumPy and DLPack.

Tensors are eager. They share memory that can change unseen, so recording their operators for later would be unsound.
"""
