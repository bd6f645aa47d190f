"""The constants of the summation orders, which docs/numerics.md states in full.

They are part of each result's definition: changing one changes the bits, so none can follow the cache size or the
vector width. For the same reason Intel's AMX and Arm's BFDOT are not used: they round otherwise than a chain of FMAs.
AVX-512's `vdpbf16ps` differs only in flushing subnormals, so it is used where the operands are far from those.
"""

# Matrix times matrix: each block of K is one chain of fused multiply-adds, and the blocks of a span add from the left.
DEPTH_BLOCK = 256
BLOCKS_PER_SPAN = 16
SPAN = DEPTH_BLOCK * BLOCKS_PER_SPAN

# Reductions and products with a vector: value i of a chunk joins lane i % LANES, and the lanes fold in halves.
LANES = 32
CHUNK = 1024
