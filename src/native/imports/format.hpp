// What depends on the format of the system's libraries. One of the format_*.cpp files is built.
#pragma once

#include <functional>
#include <string_view>

namespace tc::imports {

struct Slot {
  std::string_view library, name;
  void** place;
  bool is_protected;  // The loader has made it read-only.
  bool is_variable;   // The library may since have given it another value.
};

// Visits each import of the loaded libraries, or of those that no earlier call has seen. Each library is held in memory
// meanwhile, and one that another thread is loading is waited for. Says whether the format is one that we know.
bool visit_slots(bool only_new, const std::function<void(const Slot&)>& visit);

// Whether it still points where the loader made it point.
bool is_as_loaded(const Slot& slot);

bool write_slot(const Slot& slot, void* function);

void load_library(const char* path, int flags);

}  // namespace tc::imports
