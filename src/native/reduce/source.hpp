#pragma once

#include "kernel_table.hpp"

namespace tc {

// Values that are computed when a reduction asks for them, in the reduction's compute type. The view that stands for
// them is never read: its addresses only say which values are meant.
class Source {
 public:
  // Each task lends `workspace_bytes` of its own memory, and has it prepared once.
  virtual void prepare(char* workspace) const = 0;
  virtual void read(char* workspace, const Copy& job) const = 0;

  Index workspace_bytes = 0;
  double nanoseconds = 0;  // For each value.
  bool crosswise = false;  // The order runs across some memory behind the values, so many runs are best read at once.

 protected:
  ~Source() = default;
};

}  // namespace tc
