#pragma once

#include <string>
#include <string_view>

namespace spile {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

// The type of a column as spile delivers it.
struct Type {
  enum Kind {
    kBool,   // Held as int32: 0 or 1.
    kInt16,  // Held as int32.
    kInt32,
    kInt64,
    kFloat32,
    kFloat64,
    kDecimal,      // The unscaled value: int64 up to 18 digits, else Int128.
    kDate,         // int32 days since 1970.
    kTime,         // int64 microseconds since midnight.
    kTimestamp,    // int64 microseconds since 1970, on a clock with no zone.
    kTimestampTz,  // The same, in UTC.
    kText,         // UTF-8.
    kBytes,
  };
  static constexpr int kMaxPrecision = 38;

  Kind kind = kText;
  int precision = 0;
  int scale = 0;

  // The type for SQL's numeric(precision, scale), where the scale can be negative or exceed the
  // precision. Text if no decimal holds it.
  static Type Numeric(int precision, int scale);
  // From the name that users write under `types:`. Throws a usage error.
  static Type Parse(std::string_view name);

  std::string Name() const;
  // Whether every value of `other` is a value of this type.
  bool Holds(Type other) const;

  // Bytes for each value; 0 for text and bytes.
  int width() const {
    switch (kind) {
      case kBool:
      case kInt16:
      case kInt32:
      case kFloat32:
      case kDate:
        return 4;
      case kDecimal:
        return precision <= 18 ? 8 : 16;
      case kText:
      case kBytes:
        return 0;
      default:
        return 8;
    }
  }

  bool operator==(const Type&) const = default;
};

}  // namespace spile
