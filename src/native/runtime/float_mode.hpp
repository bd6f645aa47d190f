#pragma once

#include "runtime/float_flags.hpp"

namespace tc {

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, whatever another library asked
// for. <cfenv> cannot express flush-to-zero, and saving its whole environment would take longer than a small call.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(read()) {
    if ((saved_ & kControls) != kDefault) write((saved_ & ~kControls) | kDefault);
  }
  ~DefaultFloatMode() {
    if ((saved_ & kControls) != kDefault) write((read() & ~kControls) | (saved_ & kControls));
  }
  static bool is_in_force() { return (read() & kControls) == kDefault; }

  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  using Word = std::uint32_t;
  static constexpr Word kControls = 0xffc0, kDefault = 0x1f80;
  // One register holds the flags and the mode.
  static Word read() { return read_float_status(); }
  static void write(Word mode) { write_float_status(mode); }
#elif defined(__aarch64__)
  using Word = std::uint64_t;
  static constexpr Word kControls = 0x07c89f07, kDefault = 0;
  static Word read() {
    Word mode;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Word mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
  using Word = int;
  static constexpr Word kControls = 0, kDefault = 0;
  static Word read() { return 0; }
  static void write(Word) {}
#endif

  Word saved_;
};

}  // namespace tc
