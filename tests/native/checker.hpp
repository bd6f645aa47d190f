// Runs each case on every kernel table and keeps the score.
#pragma once

#include <functional>
#include <string>

#include "array.hpp"
#include "runtime/context.hpp"

namespace tc::test {

// The set's name, with "+bytes" if it has the extension for products of bytes.
std::string label_of(const KernelTable& table);

class Checker {
 public:
  // `run` writes `out`. On each table and thread count it must give the bits that it gives on the generic table, and
  // leave the gaps in `out` alone. Those bits must equal `oracle` for each element, or for a sample if each takes so
  // many `terms` that all would be slow. `out` may also be an input.
  void check(const std::string& name, Array& out, Index terms, const std::function<void(const Context&)>& run,
             const std::function<Number(Index)>& oracle);

  void pass() { ++passed_; }
  void fail(const std::string& message);
  void require(bool holds, const std::string& failure) {
    if (holds) return pass();
    fail(failure);
  }

  // Prints the digest of all results and the score. Returns the program's exit status.
  int report() const;

 private:
  Index passed_ = 0, failed_ = 0;
  std::uint64_t digest_ = 0xcbf29ce484222325;
};

void test_assign(Checker& checker);
void test_move(Checker& checker);
void test_map(Checker& checker);
void test_reduce(Checker& checker);
void test_statistics(Checker& checker);
void test_dot(Checker& checker);
void test_matmul(Checker& checker);
void test_select(Checker& checker);
void test_factor(Checker& checker);
void test_call(Checker& checker);
void test_plans(Checker& checker);
void test_runtime(Checker& checker);
void test_libm(Checker& checker);

}  // namespace tc::test
