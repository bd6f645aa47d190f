// What depends on the format of the system's libraries. One of the format_*.cpp files is built.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace tc::imports {

struct Slot {
  std::string_view library, name;
  void* handle;  // Of the library, for `find`.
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

// Loads a library whose names no other can see or replace, or gives null. As it starts, it sees these `variables`, each
// as NAME=value, in the environment. No other thread may change that meanwhile.
void* load_privately(const char* path, const std::vector<const char*>& variables);

// Visits the slots of such a library, with those through which it calls its own functions.
void visit_all_slots(void* handle, const std::function<void(const Slot&)>& visit);

// A symbol of the library, or of one that it needs; or null.
void* find(void* handle, const char* name);

// The same, but as the loader binds the library's imports: one that all libraries can see comes first, as MKL's do.
void* find_import(void* handle, const char* name);

}  // namespace tc::imports
