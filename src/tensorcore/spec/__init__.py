"""What each dtype, elementwise operation and reduction is, as tables. Nothing here computes or imports another layer.

Everything else is made from the rows: when the package is imported, or ahead of time by ``make generate``.
"""
