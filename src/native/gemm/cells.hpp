// Packs values that are neighbours along K into 32-bit cells. kernel_table.hpp describes the two signatures.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// For T of 8 or 16 bits.
template <class T>
void encode_along(char* __restrict cells, const char* __restrict values, Index count, int flip) {
  const Index bytes = count * Index{sizeof(T)};
  if (bytes % 4) store(cells + bytes / 4 * 4, u32{0});
  for (Index i = 0; i < bytes; ++i) cells[i] = static_cast<char>(values[i] ^ flip);
}

template <class T>
void encode_across(char* __restrict cells, const char* __restrict values, Index row, Index count, Index width,
                   int flip) {
  constexpr Index size = sizeof(T), depth = 4 / size;
  // An absent row reads the first one again and is masked away, so that one loop serves both cases.
  const u32 present = ~u32{0} >> (8 * size * (depth - count)), flips = static_cast<u32>(flip) * 0x01010101;
  for (Index j = 0; j < width; ++j) {
    u32 cell = 0;
    TC_UNROLL for (Index k = 0; k < depth; ++k) {
      cell |= u32{load<T>(values + (k < count ? k : 0) * row + j * size)} << (8 * size * k);
    }
    store(cells + 4 * j, (cell ^ flips) & present);
  }
}

inline void encode_bits_along(char* cells, const char* values, Index count, int) {
  using L = Lanes<Bool>;
  store(cells + (count - 1) / 32 * 4, u32{0});
  for (Index i = 0; i < count; i += L::count) {
    const Index n = lesser(L::count, count - i);
    // Three shifts gather the low bits of eight bytes in the first of them.
    Vec<u64> bits = Vec<u64>(n == L::count ? L::read(values + i) : L::read(values + i, n));
    bits |= bits >> 7;
    bits |= bits >> 14;
    bits |= bits >> 28;
    TC_UNROLL for (int part = 0; part < kCount<Vec<u64>>; ++part) {
      if (8 * part < n) cells[i / 8 + part] = static_cast<char>(bits[part]);
    }
  }
}

inline void encode_bits_across(char* cells, const char* values, Index row, Index count, Index width, int) {
  using L = Lanes<Bool>;
  for (Index j = 0; j < width; j += L::count) {
    const Index n = lesser(L::count, width - j);
    char bytes[4][kVectorBytes];
    for (Index byte = 0; byte < 4; ++byte) {
      Vec<u8> bits{};
      for (Index k = lesser(count, 8 * byte + 8) - 1; k >= 8 * byte; --k) {
        bits += bits + (n == L::count ? L::read(values + k * row + j) : L::read(values + k * row + j, n));
      }
      store(bytes[byte], bits);
    }
    encode_across<u8>(cells + 4 * j, bytes[0], kVectorBytes, 4, n, 0);
  }
}

}  // namespace tc::TC_ISA
