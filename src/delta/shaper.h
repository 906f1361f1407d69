#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/batch.h"
#include "source/source.h"

namespace spile {

// A batch of changes has these columns, then the before image, then the after image.
struct Changes {
  enum Field { kOperation, kTime, kPart, kImages };
  // A change is usually delivered whole. Otherwise it comes twice, once for each half.
  enum Part : int32_t { kWhole, kRemoval, kAddition };

  // The columns of such a batch, for a table of which `read` are read.
  static Columns LayoutFor(const Columns& read);
};

// Gives one worker's rows the layout of the result, and passes them on.
class Shaper {
 public:
  // What the shapers of a request share.
  struct Shared {
    Columns layout;
    int64_t request = 0;
    std::atomic<int64_t> next_sequence = 1;
  };

  // `shared` must outlive the shaper.
  Shaper(Shared& shared, BatchSink sink);

  // Rows that all have the operation `op`.
  void Rows(Batch& batch, char op);
  // A batch of Changes. An update that changes the key becomes `D` and `I`. With no key, every
  // update does.
  void AddChanges(const Batch& changes);
  // A `T` row. With `sequence`, that is its place, which no other row may have.
  void Forget(std::optional<int64_t> sequence = std::nullopt);

 private:
  std::vector<bool> FindKeyChanges(const Batch& changes) const;
  void CopyValues(const Batch& changes, const std::vector<int>& rows, std::string_view ops);
  // Where in a batch of changes the layout's `column` is for a row with `op`; -1 if it is NULL.
  int FieldFor(int column, char op) const;
  // Fills the technical columns of `out_` but for the time, and passes it on. `ops` has a letter
  // for each row.
  void Emit(std::string_view ops, std::optional<int64_t> sequence = std::nullopt);

  Shared& shared_;
  const BatchSink sink_;
  std::vector<int> source_of_;  // For each column of the layout; -1 for a technical one.
  std::vector<int> value_at_;   // For each source column, where its current value goes.
  bool has_operation_ = false;
  Batch out_;
};

}  // namespace spile
