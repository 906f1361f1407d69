#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "model/batch.h"

namespace spile {

// 128 bits, so that no two rows of any table will ever be taken for each other.
struct Hash {
  uint64_t low = 0;
  uint64_t high = 0;

  static Hash Of(std::string_view bytes, uint64_t seed = 0);
  auto operator<=>(const Hash&) const = default;
};

// A hash for each row. It stays the same when a column is widened, or one is added that is NULL.
// Stored windows depend on these values. The columns at `left_out` do not count.
std::vector<Hash> HashRows(const Batch& batch, const Columns& columns,
                           std::span<const int> left_out = {});

// The look-back window of a column delta: a hash for every row that was delivered and can be read
// again, as often as the row was there. Threads may call it together.
class Window {
 public:
  // `delivered` is sorted, and outlives the window. Rows are compared with it without the columns
  // at `added`.
  Window(std::span<const Hash> delivered, std::vector<int> added, int64_t most_rows);

  // Drops from `batch` the rows that were delivered, each only as often as it was. With `stays`,
  // all of its rows are in the next window.
  void Filter(Batch& batch, const Columns& columns, bool stays);

  // The next window, sorted.
  Array<Hash> Finish();
  // Those of the delivered rows that Filter has met, sorted.
  Array<Hash> Met() const;

 private:
  const std::span<const Hash> delivered_;
  const std::vector<int> added_;
  const int64_t most_rows_;
  // For the first of equal hashes: how many of them have been met.
  std::vector<std::atomic<uint32_t>> met_;
  std::mutex mutex_;
  Array<Hash> next_;
};

// For more `things` than a delta may remember.
[[noreturn]] void ThrowWindowFull(int64_t most, std::string_view things);

}  // namespace spile
