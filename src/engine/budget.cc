#include "engine/budget.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "base/log.h"

namespace spile {
namespace {

int DefaultWorkers() {
  // Each is a session on somebody's production database.
  constexpr int kMost = 8;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMost;
  return std::min(CPU_COUNT(&allowed), kMost);
}

}  // namespace

Budget Budget::For(int workers, int64_t memory) {
  constexpr int64_t kProgram = 48 * kMiB;
  constexpr int64_t kLeastShare = 16 * kMiB;
  constexpr int64_t kUsualShare = 104 * kMiB;
  const int wanted = workers == 0 ? DefaultWorkers() : workers;
  if (memory == 0) memory = kProgram + wanted * kUsualShare;
  if (memory < kProgram + kLeastShare) {
    throw Error::Usage("--memory must be at least " + FormatSize(kProgram + kLeastShare));
  }
  const int carried = std::min<int64_t>(wanted, (memory - kProgram) / kLeastShare);
  if (carried < workers) {
    log::Warn(fmt::format("--memory {} carries {} of the {} workers", FormatSize(memory), carried,
                          workers));
  }
  // The rest of a share is for the rows being read and, under a column delta, for its window.
  return {carried, std::min((memory - kProgram) / carried / 3, 128 * kMiB),
          (memory - kProgram) / 3 * 2};
}

}  // namespace spile
