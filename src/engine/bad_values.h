#pragma once

#include <cstdint>

#include "config/config.h"
#include "model/batch.h"
#include "model/definition.h"
#include "model/request.h"
#include "target/target.h"

namespace spile {

// Applies `on_bad_value` for one worker, and counts what it and `types:` changed.
class BadValuePolicy {
 public:
  // `definition` and `writer` must outlive this.
  BadValuePolicy(OnBadValue choice, const Definition& definition, Writer& writer)
      : choice_(choice), definition_(definition), writer_(writer) {}

  // Leaves `batch` fit to write, or throws an error that names the table, column and row.
  void Apply(Batch& batch);

  void AddCountsTo(Request& request) const;

 private:
  void DealWithBadValues(Batch& batch);
  [[noreturn]] void Fail(const Batch& batch, const BadValue& bad) const;
  void Reject(Batch& batch);

  const OnBadValue choice_;
  const Definition& definition_;
  Writer& writer_;
  ChangeCounts changed_;
  int64_t rejected_ = 0;
};

}  // namespace spile
