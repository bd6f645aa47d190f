// The functions that stand in for the C library's, on every table, and this program's own import slots.
#include <cerrno>
#include <cfenv>
#include <cmath>
#include <complex>
#include <cstring>
#include <random>

#include "abi/libm.hpp"
#include "checker.hpp"
#include "map/formula.hpp"
#include "runtime/cpu.hpp"

namespace tc::test {
namespace {

constexpr int kFlags = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

double by_kernel(const KernelTable& table, MapOp op, double a, double b) {
  const char* const inputs[] = {reinterpret_cast<const char*>(&a), reinterpret_cast<const char*>(&b)};
  double result;
  table.map[find_kernel(op, kFloat64)](reinterpret_cast<char*>(&result), inputs, 1, 0);
  return result;
}

struct Outcome {
  double value;
  int flags, error;
};

struct Function {
  MapOp op;
  double (*call)(double, double);  // Through this program's slot.
};

Outcome outcome_of(const Function& function, double a, double b) {
  errno = 0;
  std::feclearexcept(kFlags);
  const volatile double value = function.call(a, b);
  return {value, std::fetestexcept(kFlags), errno};
}

const Function kFunctions[] = {
    {kExp, [](double x, double) { return std::exp(x); }},
    {kLog, [](double x, double) { return std::log(x); }},
    {kSin, [](double x, double) { return std::sin(x); }},
    {kTanh, [](double x, double) { return std::tanh(x); }},
    {kArctanh, [](double x, double) { return std::atanh(x); }},
    {kPower, [](double x, double y) { return std::pow(x, y); }},
    {kArctan2, [](double y, double x) { return std::atan2(y, x); }},
};

void test_function(Checker& checker, const KernelTable& table, const Function& function) {
  std::vector<double> values = {0, 1, -1, 2, 3, 10, 0.5, 1e-300, 1e300, 800, -800, HUGE_VAL, -HUGE_VAL, NAN};
  std::mt19937_64 random;
  while (values.size() < 40) values.push_back(std::uniform_real_distribution(-4.0, 4.0)(random));
  std::vector<Outcome> plain;
  for (const double a : values) {
    for (const double b : values) plain.push_back(outcome_of(function, a, b));
  }

  const std::string name = kOperationNames[function.op] + (" on " + label_of(table));
  checker.require(imports::redirect(abi::libm_functions(table)), "the slots cannot be changed");
  bool has_bits = true, has_manners = true, is_restored = true;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const double a = values[i / values.size()], b = values[i % values.size()];
    const Outcome ours = outcome_of(function, a, b);
    const double wanted = by_kernel(table, function.op, a, b);
    has_bits &= std::isnan(wanted) ? std::isnan(ours.value) : std::memcmp(&wanted, &ours.value, sizeof wanted) == 0;
    has_manners &= (ours.flags | (plain[i].flags & FE_UNDERFLOW)) == plain[i].flags && ours.error == plain[i].error;
  }
  imports::restore();
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const double value = function.call(values[i / values.size()], values[i % values.size()]);
    is_restored &= value == plain[i].value || std::isnan(value);
  }
  checker.require(has_bits, name + " lacks the array's bits");
  checker.require(has_manners, name + " lacks C's flags or errno");
  checker.require(is_restored, name + " was not restored");
}

// Complex numbers must be passed as the C library passes them.
template <class T>
void test_passing(Checker& checker, const KernelTable& table) {
  const volatile T part = 0.75;
  const std::complex<T> plain = std::sin(std::complex<T>(part, 2 * part));
  imports::redirect(abi::libm_functions(table));
  const std::complex<T> ours = std::sin(std::complex<T>(part, 2 * part));
  imports::restore();
  checker.require(std::norm(ours - plain) < 1e-12, "a complex sine is wrong on " + label_of(table));
}

}  // namespace

void test_libm(Checker& checker) {
  for (const KernelTable& table : kernel_tables()) {
    for (const Function& function : kFunctions) test_function(checker, table, function);
    test_passing<float>(checker, table);
    test_passing<double>(checker, table);
  }
}

}  // namespace tc::test
