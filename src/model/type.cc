#include "model/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace spile {
namespace {

struct Spelling {
  std::string_view name;
  Type::Kind kind;
};

// The first spelling of a kind is its name.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"boolean", Type::kBool}, {"int16", Type::kInt16},     {"int32", Type::kInt32},
    {"int64", Type::kInt64},  {"float32", Type::kFloat32}, {"float64", Type::kFloat64},
    {"date", Type::kDate},    {"time", Type::kTime},       {"timestamp", Type::kTimestamp},
    {"text", Type::kText},    {"bytes", Type::kBytes},     {"timestamptz", Type::kTimestampTz},
    {"bool", Type::kBool},    {"smallint", Type::kInt16},  {"integer", Type::kInt64},
    {"int", Type::kInt64},    {"bigint", Type::kInt64},    {"double", Type::kFloat64},
    {"string", Type::kText},  {"varchar", Type::kText},    {"binary", Type::kBytes},
    {"blob", Type::kBytes},
});

// Digits before the point that the largest value has; 0 if the type is not an exact number.
int WholeDigits(Type type) {
  switch (type.kind) {
    case Type::kInt16:
      return 5;
    case Type::kInt32:
      return 10;
    case Type::kInt64:
      return 19;
    default:
      return type.precision - type.scale;
  }
}

bool IsInteger(Type type) { return type.kind >= Type::kInt16 && type.kind <= Type::kInt64; }

}  // namespace

Type Type::Numeric(int precision, int scale) {
  const int digits = scale < 0 ? precision - scale : std::max(precision, scale);
  if (digits < 1 || digits > kMaxPrecision) return {kText};
  return {kDecimal, digits, std::max(scale, 0)};
}

Type Type::Parse(std::string_view name) {
  std::string lower = ToLower(name);
  std::erase(lower, ' ');
  if (const auto* known = std::ranges::find(kSpellings, lower, &Spelling::name);
      known != kSpellings.end()) {
    return {known->kind};
  }
  if ((lower.starts_with("decimal(") || lower.starts_with("numeric(")) && lower.ends_with(')')) {
    const auto numbers = Split(lower.substr(8, lower.size() - 9), ',');
    const int64_t precision = ToInteger(numbers[0]).value_or(0);
    const int64_t scale = numbers.size() == 2 ? ToInteger(numbers[1]).value_or(-1) : 0;
    if (numbers.size() <= 2 && precision >= 1 && precision <= kMaxPrecision && scale >= 0 &&
        scale <= precision) {
      return {kDecimal, static_cast<int>(precision), static_cast<int>(scale)};
    }
  }
  throw Error::Usage(Excerpt(name) + " is not a type",
                     "the types are text, bytes, boolean, int16, int32, int64, float32, float64, "
                     "date, time, timestamp, timestamptz and \"decimal(P,S)\" (in quotes) with P "
                     "up to 38");
}

std::string Type::Name() const {
  if (kind == kDecimal) return fmt::format("decimal({},{})", precision, scale);
  return std::string(std::ranges::find(kSpellings, kind, &Spelling::kind)->name);
}

bool Type::Holds(Type other) const {
  if (*this == other) return true;
  if (IsInteger(*this)) return IsInteger(other) && kind > other.kind;
  if (kind == kDecimal && (other.kind == kDecimal || IsInteger(other))) {
    return scale >= other.scale && WholeDigits(*this) >= WholeDigits(other);
  }
  return kind == kFloat64 && other.kind == kFloat32;
}

}  // namespace spile
