// The call layer as a C caller uses it: with no Python, no host, and a thread of its own.
#include <thread>
#include <vector>

#include "call/call.hpp"
#include "call/settings.hpp"
#include "checker.hpp"
#include "runtime/cpu.hpp"

namespace tc::test {
namespace {

using Values = std::vector<double>;
constexpr Index kSquare[] = {2, 2}, kRows[] = {16, 8}, kOneRow[] = {0, 8}, kPair[] = {2}, kStep[] = {8};

View view_of(Values& values, int ndim, const Index* shape, const Index* strides) {
  return {reinterpret_cast<char*>(values.data()), kFloat64, false, ndim, shape, strides};
}

call::Call call_into(const View& out) {
  call::Call call;
  call.context.kernels = &kernel_tables().front();
  call.context.interrupted = nullptr;
  call::set_threads(call.context, call::this_thread());
  call.has_out = true;
  call.out = out;
  return call;
}

bool multiply(const View& a, const View& b, const View& out) {
  call::Call call = call_into(out);
  call::Product product;
  product.operands[call::Product::kA] = a;
  product.operands[call::Product::kB] = b;
  return call::multiply(call, product, kFloat64);
}

void test_products(Checker& checker) {
  Values x = {1, 2, 3, 4};
  const View square = view_of(x, 2, kSquare, kRows);
  checker.require(multiply(square, square, square) && x == Values{7, 10, 15, 22}, "a product into its own operand");

  Values row(2);
  checker.require(!multiply(square, square, view_of(row, 1, kPair, kStep)) && row == Values(2),
                  "a product into an out of the wrong shape is declined");

  x = {1, 2, 3, 4};
  checker.require(multiply(square, square, view_of(row, 2, kSquare, kOneRow)) && row == Values{15, 22},
                  "the last row wins in an out that overlaps itself");
}

void test_reduction(Checker& checker) {
  Values x = {1, 2, 3, 4};
  call::Call call = call_into(view_of(x, 1, kPair, kStep));
  const bool taken = call::reduce(call, {kSum, kFloat64, 0b10}, view_of(x, 2, kSquare, kRows), kFloat64, false);
  checker.require(taken && x == Values{3, 7, 3, 4}, "sums of rows into the first row");
}

void test_settings(Checker& checker) {
  const auto threads = [] { return call_into({}).context.threads; };
  call::set_default_threads(3, call::kProgram);
  int chosen = 0;
  std::thread([&] {
    call::this_thread().chosen_threads = 5;
    chosen = threads();
  }).join();
  checker.require(chosen == 5 && threads() == 3, "a thread's own count holds for it alone");
}

}  // namespace

void test_call(Checker& checker) {
  test_products(checker);
  test_reduction(checker);
  test_settings(checker);
}

}  // namespace tc::test
