// macOS, whose own libraries lie in a shared cache with their calls already bound.
#include "imports/format.hpp"

namespace tc::imports {

bool visit_slots(bool, const std::function<void(const Slot&)>&) { return false; }
bool is_as_loaded(const Slot&) { return false; }
bool write_slot(const Slot&, void*) { return false; }
void load_library(const char*, int) {}
void* load_privately(const char*, const std::vector<const char*>&) { return nullptr; }
void visit_all_slots(void*, const std::function<void(const Slot&)>&) {}
void* find(void*, const char*) { return nullptr; }
void* find_import(void*, const char*) { return nullptr; }

}  // namespace tc::imports
