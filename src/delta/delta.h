#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/sink.h"
#include "config/config.h"
#include "delta/shaper.h"
#include "model/position.h"
#include "model/request.h"
#include "source/source.h"

namespace spile {

// What one worker does at a time.
using Task = std::function<void(Reader&, Shaper&)>;

// A task for each range, whose rows all have the operation `op`. `columns` must outlive them.
std::vector<Task> TasksFor(const std::vector<Range>& ranges, const Columns& columns, char op);

// Whether a delta can go on from its position.
struct Health {
  enum State {
    kReady,
    kBroken,        // A new init mends it.
    kNotInstalled,  // Not even an init can run.
  };

  State state = kReady;
  std::string problem;
  std::string remedy;
};

// Changes that are waiting, as far as the source can tell without reading them.
struct Backlog {
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t age = 0;  // Of the oldest, in microseconds.
  std::string table;
  int64_t table_bytes = 0;
};

// What a delta works on. All of it outlives the delta.
struct DeltaContext {
  const DeltaOptions& options;
  Source& source;
  TableName table;
  Position last;
  std::function<void(Sink&)> read_memory;  // That of `last`.
  std::string consumer;  // The target's location and, on a second line, the extractor.
  int64_t memory = 0;    // Bytes that the look-back window may take.
  const Cancel& cancel;
};

// Decides which rows a request takes and where the position then stands. It serves one request.
// Its methods are called in the order in which they stand here; any can be left out.
class Delta {
 public:
  virtual ~Delta() = default;

  // The statements that put into the source what the delta needs there, if that is not in place.
  virtual std::vector<std::string> InstallSql() { return {}; }

  // With the lease: does in the source what is left to do for the last position.
  virtual void Settle() {}
  // Just before the snapshot is taken.
  virtual void Prepare() {}

  // The names of the key's columns, where the table has none but the delta knows it.
  virtual std::vector<std::string> Key() const { return {}; }
  // `columns` are those to read, and outlive the delta. Throws a usage error for options that
  // cannot work with this table.
  virtual Health Examine(Snapshot& snapshot, const Columns& columns) = 0;
  virtual std::optional<Backlog> Measure() { return std::nullopt; }
  // Whether a delta has rows to deliver that the backlog does not count.
  virtual bool HasNewColumns() const { return false; }
  // Never empty. An init needs a delta that is installed; a delta one that is ready.
  virtual std::vector<Task> Plan(Request::LoadType load) = 0;
  // An SQL condition on the rows that the planned load may take by now; empty for all.
  virtual std::string Due() const { return {}; }

  // Once every task is done and the snapshot is closed: the position to commit, if it changes.
  virtual std::optional<Position> Finish() = 0;
  virtual std::string_view memory() const { return {}; }
  // Once that is committed.
  virtual void Acknowledge() {}

  // Before Plan: makes an init-only load stand at `value`. Throws a usage error if the
  // delta has no positions that people could write.
  virtual void StandAt(const std::string& value);
};

std::unique_ptr<Delta> OpenDelta(const DeltaContext& context);

// Broken if `last` is a position whose state has another "Basis": the settings that it rests on.
Health CompareBasis(const Position& last, const std::string& basis);

inline constexpr const char* kStartAgain = "start again with `spile run --load init`";

}  // namespace spile
