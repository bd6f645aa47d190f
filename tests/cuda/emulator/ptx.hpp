// Stands in for the product's ptx.cuh, whose include guard it takes.
#define TENSORCORE_PTX_CUH

#include "builtins.hpp"

namespace ptx {

inline float half_to_float(unsigned short bits) { return emulator::widen(bits, 10); }
inline float bfloat16_to_float(unsigned short bits) { return __uint_as_float(static_cast<unsigned>(bits) << 16); }
inline unsigned short float_to_half(float value) { return emulator::narrow(value, 10); }
inline unsigned short float_to_bfloat16(float value) { return emulator::narrow(value, 7); }

using emulator::commit_copies;
using emulator::copy_async;
using emulator::shared_address;

template <int kPending>
void wait_for_copies() {
  emulator::wait_for_copies(kPending);
}

inline void load_matrices(unsigned (&r)[4], unsigned row, int line = __builtin_LINE()) {
  emulator::load_matrices(r, row, false, line);
}
inline void load_matrices_transposed(unsigned (&r)[4], unsigned row, int line = __builtin_LINE()) {
  emulator::load_matrices(r, row, true, line);
}

inline void mma_float16(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2], int line = __builtin_LINE()) {
  emulator::mma(emulator::Element::kFloat16, c, a, b, line);
}
inline void mma_bfloat16(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2], int line = __builtin_LINE()) {
  emulator::mma(emulator::Element::kBfloat16, c, a, b, line);
}
inline void mma_int8(int (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2], int line = __builtin_LINE()) {
  emulator::mma(emulator::Element::kInt8, c, a, b, line);
}
inline void mma_uint8(int (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2], int line = __builtin_LINE()) {
  emulator::mma(emulator::Element::kUint8, c, a, b, line);
}

}  // namespace ptx
