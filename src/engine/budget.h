#pragma once

#include <cstdint>

#include "base/units.h"

namespace spile {

// How the memory budget of the process is spent.
struct Budget {
  int workers = 1;
  int64_t writer_memory = 32 * kMiB;   // For each worker.
  int64_t window_memory = 128 * kMiB;  // For a column delta's look-back window.

  // Either can be 0 for the default. Lowers the workers to what the memory carries.
  static Budget For(int workers, int64_t memory);
};

}  // namespace spile
