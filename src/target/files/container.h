#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "format/encoder.h"
#include "store/store.h"
#include "target/files/journal.h"
#include "target/files/names.h"

namespace spile {

// What a file target and its loads share.
struct Container {
  const Names names;
  const std::unique_ptr<Store> store;
  const Clock& clock;
  FileSpec spec;
  int schema_version = 0;
  std::optional<Record> last;  // The end of the journal.

  int64_t next_request() const { return last ? last->request.number + 1 : 1; }
  LiveFiles live() const { return last ? last->live : LiveFiles{}; }
  Progression progression() const { return last ? last->progression : Progression{}; }
};

}  // namespace spile
