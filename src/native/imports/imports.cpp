#include "imports/imports.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <unordered_map>

namespace tc::imports {
namespace {

struct State {
  std::mutex mutex;
  std::unordered_map<std::string_view, void*> wanted;
  Chooser chooser = nullptr;
  struct Change {
    void *former, *ours;
  };
  std::unordered_map<void**, Change> changes;
  std::set<std::string> refusals;
  std::atomic<bool> has_refusals{false};
};

// Never destroyed: a daemon thread may import a module while the process exits.
State& state = *new State;

// glibc has a second name for code that was built with -ffinite-math-only, and Windows one for what C89 lacked.
std::string_view plain_name(std::string_view name) {
  constexpr std::string_view kFinite = "_finite";
  if (name.substr(0, 6) == "_hypot") return name.substr(1);
  const bool is_finite = name.size() > kFinite.size() + 2 && name.substr(name.size() - kFinite.size()) == kFinite;
  return is_finite && name.substr(0, 2) == "__" ? name.substr(2, name.size() - 2 - kFinite.size()) : name;
}

void take(const Slot& slot) {
  const auto found = state.wanted.find(plain_name(slot.name));
  void* const ours = found != state.wanted.end() ? found->second : state.chooser ? state.chooser(slot) : nullptr;
  if (!ours) return;
  void* const former = *slot.place;
  if (former == ours || !is_as_loaded(slot)) return;
  if (write_slot(slot, ours)) {
    state.changes[slot.place] = {former, ours};
  } else {
    state.refusals.emplace(slot.library);
    state.has_refusals = true;
  }
}

}  // namespace

bool redirect(const std::vector<Replacement>& replacements, Chooser chooser) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  state.chooser = chooser;
  for (const auto& [name, function] : replacements) state.wanted[name] = function;
  return visit_slots(false, take);
}

void load_redirected(const char* path, int flags) {
  load_library(path, flags);
  const std::lock_guard<std::mutex> lock(state.mutex);
  if (!state.wanted.empty()) visit_slots(true, take);
}

// A library may have been unloaded since, so the slots are found again.
void restore() {
  const std::lock_guard<std::mutex> lock(state.mutex);
  state.wanted.clear();
  state.refusals.clear();
  state.has_refusals = false;
  if (state.changes.empty()) return;
  visit_slots(false, [](const Slot& slot) {
    const auto found = state.changes.find(slot.place);
    if (found != state.changes.end() && *slot.place == found->second.ours) write_slot(slot, found->second.former);
  });
  state.changes.clear();
}

bool has_refusals() { return state.has_refusals; }

std::vector<std::string> refusals() {
  const std::lock_guard<std::mutex> lock(state.mutex);
  return {state.refusals.begin(), state.refusals.end()};
}

}  // namespace tc::imports
