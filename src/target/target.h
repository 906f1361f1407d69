#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/sink.h"
#include "model/batch.h"
#include "model/definition.h"
#include "model/position.h"
#include "model/request.h"

namespace spile {

// One thread's way into a load. Nothing that it writes shows before the load commits.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual void Write(const Batch& batch) = 0;
  // Keeps a row that was left out, as one line of JSON.
  virtual void Reject(std::string_view line) = 0;
  // Without this the load must not commit.
  virtual void Close() = 0;
};

// A request under way. If it is destroyed before it ends, the next run records it as `F`.
class Load {
 public:
  virtual ~Load() = default;

  // For the columns last given to Target::Define. Any thread may call it. A writer holds about
  // `memory` bytes, and must be gone before End.
  virtual std::unique_ptr<Writer> OpenWriter(int64_t memory) = 0;

  // Commits with the rows. `memory` is stored as it is, and given back by Target::ReadMemory.
  virtual void SetPosition(const Position& position, std::string_view memory) = 0;

  // Ends the request with `request.status`, and with its rows if that is `S`. Whether it returns or
  // throws, `request` then says what the target has recorded, or status `F` if that is nothing yet:
  // a commit that fails becomes `E`, and one that stands stays `S` though publishing it failed.
  virtual void End(Request& request) = 0;
};

// What a target has now.
struct Holdings {
  int64_t rows = 0;
  std::optional<Definition> definition;  // Of the latest of the rows.
  Position position;
  std::optional<Instant> last_extraction;
  bool full_load_done = false;
};

// Where one extractor's rows and the record of its requests go. For one thread at a time.
class Target {
 public:
  virtual ~Target() = default;

  // These change nothing and need no lease.
  virtual std::string Location() const = 0;
  virtual bool IsActivated() = 0;
  virtual void CheckWritable() = 0;
  virtual Holdings holdings() = 0;
  // That of the position in `holdings`.
  virtual void ReadMemory(Sink& sink) = 0;
  // The latest `most` requests, oldest first.
  virtual std::vector<Request> History(int64_t most) = 0;

  // Takes the lease until the target is destroyed, and completes what earlier runs left undone.
  // Throws a temporary error if another run has it. The calls below need it.
  virtual void Acquire() = 0;
  // Returns the schema version: a new one if `definition` differs from the last.
  virtual int Define(const Definition& definition) = 0;
  // Gives `request` its number. The load must not outlive the target.
  virtual std::unique_ptr<Load> Begin(Request& request) = 0;
};

}  // namespace spile
