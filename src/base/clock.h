#pragma once

#include <cstdint>

namespace spile {

// Microseconds since 1970-01-01T00:00:00Z.
using Instant = int64_t;

inline constexpr int64_t kSecond = 1'000'000;
inline constexpr int64_t kDay = 86'400 * kSecond;

// The wall clock. Any thread may call it. It can step backwards.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant Now() const = 0;
};

const Clock& SystemClock();

}  // namespace spile
