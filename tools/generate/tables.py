"""The dtypes, the reductions and the orders' constants, for C++."""

from __future__ import annotations

from tensorcore.spec import orders
from tensorcore.spec.dtypes import ELEMENT_TYPES
from tensorcore.spec.reductions import DOT, REDUCTIONS, Order

_WORDS = {"uint": "UInt", "bfloat": "BFloat", "argmax": "ArgMax", "argmin": "ArgMin"}


def enumerator(name: str) -> str:
    """A row's name as C++ spells it, such as kUInt8 or kFloorDivide."""
    for word, spelling in _WORDS.items():
        if name.startswith(word):
            return f"k{spelling}{name.removeprefix(word)}"
    return "k" + "".join(word.capitalize() for word in name.split("_"))


def listed(items: list[str]) -> str:
    return "{\n" + "".join(f"    {item},\n" for item in items) + "}"


def header() -> str:
    types = list(ELEMENT_TYPES.values())
    reductions = [row for row in (*REDUCTIONS.values(), DOT) if not row.kernels_of]
    rows = [
        f"{{\"{row.name}\", {row.bits // 8}, '{row.kind}', {enumerator(row.accumulator or row.name)}}}" for row in types
    ]
    return f"""\
#pragma once

#include <cstddef>

namespace tc {{

enum DType : int {listed([*(enumerator(row.name) for row in types), "kDTypeCount"])};

struct ElementType {{
  const char* name;
  signed char size;
  char kind;
  DType accumulator;
}};

static constexpr ElementType kElementTypes[] = {listed(rows)};

enum ReduceOp : int {listed([*(enumerator(row.name) for row in reductions), "kReduceOpCount"])};

static constexpr const char* kReductionNames[] = {listed([f'"{row.name}"' for row in reductions])};

enum Order {listed([enumerator(f"order_{order.name}") for order in Order])};

static constexpr Order kOrders[] = {listed([enumerator(f"order_{row.order.name}") for row in reductions])};

constexpr std::ptrdiff_t kDepthBlock = {orders.DEPTH_BLOCK};
constexpr std::ptrdiff_t kBlocksPerSpan = {orders.BLOCKS_PER_SPAN};
constexpr std::ptrdiff_t kLanes = {orders.LANES};
constexpr std::ptrdiff_t kChunk = {orders.CHUNK};

}}  // namespace tc
"""
