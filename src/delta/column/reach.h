#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/json.h"
#include "delta/column/window.h"
#include "delta/delta.h"

namespace spile {

// Which rows a column delta looks at, as SQL conditions. An empty one holds for every row.
struct Reach {
  std::string window;       // Rows that can be new since the last position.
  std::string next_window;  // Those of them that the next run looks at again.
  std::string due;          // Rows that may be delivered by now.
  std::string shown;        // The new position.
  std::string warning;      // To give if this becomes the position.
  Array<Hash> seen;         // What the next run gets back beside the state.
};

struct ReachQuestion {
  const DeltaOptions& options;
  const Dialect& dialect;
  Snapshot& snapshot;
  SourceTime time;                      // From just before the snapshot.
  std::span<const Hash> seen;           // Of the last position.
  std::optional<std::string> stand_at;  // The position that the user wants.
  int64_t most_rows;                    // Of a window.
  bool open_writer;                     // Whether one was seen then. Asked only at an init.

  std::string From() const;
  SqlRows Ask(const std::string& sql) const { return snapshot.connection().Query(sql); }
  // The delta's columns as one value: the first that is set.
  std::string Value() const;
  // That none of them is set: each is NULL or has SAP's initial value.
  std::string Unset() const;
  int64_t Lookback() const;
  // How long the oldest open transaction has been open.
  int64_t OpenFor() const {
    return std::max<int64_t>(0, time.now - time.oldest_transaction.value_or(time.now));
  }
  // The time to which the window reaches back.
  Instant Then() const { return time.now - OpenFor() - Lookback(); }
  // An init has no history to tell how far back a commit can still land. This is the least value
  // of the rows that it keeps in sight, as a literal; nothing if that is all of them.
  std::optional<std::string> FirstFloor(const std::string& where) const;
};

// One for each kind of column delta. `state` is the last position's, empty at an init, and is
// changed into the next one's.
Reach ReachByTime(const ReachQuestion& question, Json& state);
Reach ReachByIncrease(const ReachQuestion& question, Json& state);
Reach ReachByValue(const ReachQuestion& question, Json& state);

// Where the position has stood, in `trail`: a list of [when, position]. It notes `position`, and
// returns the latest that is no newer than `then`; null if the trail starts later.
Json FollowTrail(Json& trail, Instant now, const Json& position, Instant then);

// A date or timestamp as a user writes it. Throws a usage error.
Instant ParseInstant(const std::string& text);

// That `column` is NULL or has one of SAP's initial values.
std::string IsUnset(const Column& column);

}  // namespace spile
