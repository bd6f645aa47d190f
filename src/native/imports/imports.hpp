// Makes the loaded libraries call other functions than those that they import.
//
// A library reaches an imported function through a *slot*, a pointer that the system's loader fills in. Each slot is
// changed by one aligned store, so a thread that is calling through it gets the old function or the new.
#pragma once

#include <string>
#include <vector>

#include "imports/format.hpp"

namespace tc::imports {

struct Replacement {
  const char* name;
  void* function;
};

// Gives the function for a slot that no replacement names, or null. One thread calls it at a time.
using Chooser = void* (*)(const Slot&);

// Says whether this system's slots can be changed at all.
bool redirect(const std::vector<Replacement>& replacements, Chooser chooser = nullptr);

// Loads a library, and redirects it and all others that are new. `flags` are those of dlopen. A failure to load is
// left for whoever tries next to report.
void load_redirected(const char* path, int flags);

void restore();

// The paths of the libraries whose slots the system would not let us change.
std::vector<std::string> refusals();

// Whether there are any. It takes no lock, so it can be asked on every call.
bool has_refusals();

}  // namespace tc::imports
