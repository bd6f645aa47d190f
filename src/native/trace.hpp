// With TENSORCORE_TRACE=1 in the environment, each product and reduction prints the route that it takes.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "view.hpp"

namespace tc {

inline const bool is_tracing = std::getenv("TENSORCORE_TRACE") && std::atoi(std::getenv("TENSORCORE_TRACE")) != 0;

inline void trace(std::string line, std::initializer_list<const View*> operands, const std::string& route) {
  for (const View* x : operands) {
    line += std::string(" ") + kElementTypes[x->dtype].name + "[";
    for (int i = 0; i < x->ndim; ++i) line += (i ? "," : "") + std::to_string(x->shape[i]);
    line += "]";
  }
  std::fprintf(stderr, "tensorcore: %s: %s\n", line.c_str(), route.c_str());
}

}  // namespace tc
