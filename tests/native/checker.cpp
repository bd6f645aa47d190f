#include "checker.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "runtime/cpu.hpp"
#include "runtime/team.hpp"

namespace tc::test {
namespace {

constexpr Index kMostOracleTerms = 30'000;
constexpr Index kLeastThreadedTerms = 20'000;  // No smaller call gets a second thread.
constexpr Index kMostReported = 40;

void make_nans_alike(Array& array) {
  if (is_exact(array.dtype())) return;
  for (Index i = 0; i < array.size(); ++i) {
    const Number value = array.get(i);
    if (is_nan(value)) array.set(i, value);
  }
}

std::string bits_of(const Array& array, Index element) {
  std::string text = "0x";
  for (Index i = size_of(array.dtype()) - 1; i >= 0; --i) {
    for (int shift : {4, 0}) text += "0123456789abcdef"[array.address(element)[i] >> shift & 15];
  }
  return text;
}

std::string difference(const Array& found, const Array& expected) {
  for (Index i = 0; i < found.size(); ++i) {
    if (std::memcmp(found.address(i), expected.address(i), size_of(found.dtype())) == 0) continue;
    return "element " + std::to_string(i) + " is " + bits_of(found, i) + ", not " + bits_of(expected, i);
  }
  return "a byte between the elements was written";
}

}  // namespace

std::string label_of(const KernelTable& table) {
  return std::string(table.name) + (table.gemm[kFormatQuads].cell_size ? "+bytes" : "");
}

void Checker::check(const std::string& name, Array& out, Index terms, const std::function<void(const Context&)>& run,
                    const std::function<Number(Index)>& oracle) {
  const Array initial = out;
  const Index work = out.size() * terms, step = work / kMostOracleTerms | 1;
  const auto is_sampled = [&](Index i) { return (out.size() - 1 - i) % step == 0; };
  Array expected = out;
  for (Index i = out.size() - 1; i >= 0; i -= step) expected.set(i, cast(oracle(i), out.dtype()));

  for (const KernelTable& table : kernel_tables()) {
    for (int threads : {1, work % 3 ? 3 : 7}) {
      if (threads > 1 && work < kLeastThreadedTerms) continue;
      // Both ways of reading memory are tried, whichever this CPU prefers.
      KernelTable varied = table;
      varied.prefers_one_stream = threads > 1;
      const Context context = {&varied, threads, false, nullptr};
      out = initial;
      // A call that closely follows another takes threads at a twentieth of the usual size.
      static_cast<void>(Team(context, 1e6));
      run(context);
      if (&table == &kernel_tables()[0] && threads == 1) {
        for (Index i = 0; i < out.size(); ++i) {
          if (!is_sampled(i)) expected.set(i, out.get(i));
        }
      }
      if (out.bytes() != expected.bytes()) make_nans_alike(out);
      if (out.bytes() == expected.bytes()) continue;
      return fail(name + " -> " + out.describe() + " on " + label_of(table) + " with " + std::to_string(threads) +
                  " thread(s): " + difference(out, expected));
    }
  }
  for (char byte : expected.bytes()) digest_ = (digest_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  pass();
}

void Checker::fail(const std::string& message) {
  if (++failed_ <= kMostReported) std::fprintf(stderr, "FAILED %s\n", message.c_str());
}

int Checker::report() const {
  std::printf("digest %016" PRIx64 "\n%td passed, %td failed\n", digest_, passed_, failed_);
  return failed_ != 0;
}

}  // namespace tc::test
