#pragma once

#include <optional>
#include <string>

namespace spile {

// How far a delta has got.
struct Position {
  std::optional<std::string> shown;  // For people. Nothing if there is no position.
  std::string state;                 // The delta's own, as JSON, or empty.

  bool is_set() const { return shown.has_value(); }
  // The state stays, because it can name what was put in the source.
  Position Cleared() const { return {std::nullopt, state}; }
};

}  // namespace spile
