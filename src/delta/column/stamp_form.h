#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace spile {

inline int64_t TimeOfDay(Instant instant) { return (instant % kDay + kDay) % kDay; }

// How a column writes a point in time. Instants here are on the column's own clock, whatever its
// zone. The names are stored in positions.
class StampForm {
 public:
  // From a value as the source prints it. Nothing if it is initial, or no date.
  static std::optional<StampForm> Of(std::string_view sample, bool is_number);
  // Throws if `name` is not one.
  static StampForm Named(const std::string& name);
  std::string Name() const;

  // Any value of this form. Parts that are out of range, as SAP's can be, are brought into it.
  Instant Read(std::string_view value) const;

  // The condition that `value` is `instant` or earlier, to the microsecond.
  std::string UpTo(const std::string& value, Instant instant) const;

  // A literal. A value for `instant` or later is never less.
  std::string Floor(Instant instant) const;
  // A literal. Initial values are less, and no real one is.
  std::string LeastSet() const;

  bool is_utc() const { return shape_ >= kUnixSeconds; }

 private:
  enum Shape {
    kIsoDay,
    kIsoTime,
    kDigits8,
    kDigits14,
    kDigits21,
    kUnixSeconds,
    kUnixMillis,
    kUnixMicros
  };

  StampForm(Shape shape, bool is_number) : shape_(shape), is_number_(is_number) {}

  int64_t UnixUnit() const;
  std::string Write(Instant instant, char between) const;

  Shape shape_;
  bool is_number_;
};

}  // namespace spile
