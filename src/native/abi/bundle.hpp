// The OpenBLAS that is bundled with us, held to one thread and to kernels that every supported CPU has.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tc::abi::bundle {

// Gives null, or why it cannot be used. `replacement_for` gives the function that it is to call in place of the one of
// that name, or null. This must be called only once, and as `imports::load_privately` may be.
const char* load(const char* path, const std::function<void*(std::string_view name)>& replacement_for);

constexpr std::string_view kPrefix = "scipy_";

// By its name without the prefix. Null if there is none.
void* find(const std::string& name);

}  // namespace tc::abi::bundle
