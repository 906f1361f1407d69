#pragma once

#include <optional>
#include <string>

#include "delta/delta.h"
#include "engine/session.h"

namespace spile {

// Nothing here takes the lease or changes anything.

struct Status {
  enum State { kSaved, kActive, kCaptureBroken };

  State state = kSaved;
  std::string source;
  Holdings holdings;
  std::optional<int64_t> pending_rows;  // That the next run would deliver, if it can run.
  std::optional<Backlog> backlog;
  std::optional<Error> problem;  // That would stop the next run.
};

// Throws only if the target cannot be read.
Status GetStatus(Session& session, const Extractor& extractor);

// What the next delta would deliver, as cheaply as it can be told. Throws as that run would.
Backlog MeasurePending(Session& session, const Extractor& extractor);

// Hands `sink` the layout and the rows of the next delta, until it returns false.
void PreviewDelta(Session& session, const Extractor& extractor,
                  const std::function<bool(const Columns&, const Batch&)>& sink);

}  // namespace spile
