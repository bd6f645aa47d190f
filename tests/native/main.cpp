// Tests the kernels of every table that this CPU runs. Each argument names a table that must be among them.
#include <cstdio>
#include <set>

#include "checker.hpp"
#include "runtime/cpu.hpp"

int main(int argc, char** argv) {
  using namespace tc::test;
  std::set<std::string> present;
  for (const tc::KernelTable& table : tc::kernel_tables()) {
    present.insert(label_of(table));
    std::printf("table %s, byte products by %s\n", label_of(table).c_str(), table.byte_products);
  }
  std::fflush(stdout);

  Checker checker;
  for (int i = 1; i < argc; ++i) {
    checker.require(present.count(argv[i]), std::string("there is no table ") + argv[i]);
  }
  for (auto test : {test_assign, test_map, test_reduce, test_statistics, test_dot, test_matmul, test_select,
                    test_factor, test_call, test_plans, test_runtime, test_libm, test_move})
    test(checker);
  return checker.report();
}
