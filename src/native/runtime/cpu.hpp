// What the CPU can do, and the kernel table for each instruction set that it runs.
#pragma once

#include <string>
#include <vector>

#include "kernel_table.hpp"

namespace tc {

// Those of the CPU's features that the choice of kernels depends on.
std::vector<std::string> cpu_features();

// The tables that this CPU can run, from generic to the fastest. A set that has an extension for products of bytes
// appears twice under one name: without it, then with it and with all further extensions.
const std::vector<KernelTable>& kernel_tables();

// The size of one core's second-level cache. It guides block sizes that do not affect results.
Index l2_cache_size();

// How many lines one set of the first-level cache holds, or 0 if the CPU does not say.
Index l1_cache_ways();

}  // namespace tc
