"""What a call computes, as plain data that knows no device.

`recorder` applies the tables' promotion and writes a `graph`. `stages` cuts that into passes over memory, each of which
is a formula (`terms`). An eager call is a formula of one operation (`single`). For backends that compile, `lowering`
spells a formula in the IR, and `routines` finds what several formulas share.
"""
