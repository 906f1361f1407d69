#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "base/calendar.h"
#include "model/batch.h"
#include "model/digits.h"

// Values from their text, as databases print them. Each parser is exact: it returns false for text
// that its type cannot hold, and never rounds or cuts. Those for numbers and booleans read up to 8
// bytes past the text.
namespace spile::parse {

// The general forms behind the quick paths below. These read nothing past the text.
std::optional<Int128> AnyDecimal(std::string_view text, int precision, int scale);
std::optional<int32_t> AnyDate(std::string_view text);
std::optional<int64_t> AnyTime(std::string_view text);
// With `zoned`, an offset is applied, and no offset means UTC. Without, an offset is refused.
std::optional<int64_t> AnyTimestamp(std::string_view text, bool zoned);
std::optional<bool> AnyBool(std::string_view text);
// With `strict`, refuses text that does not come back with the same digits.
template <typename T>
std::optional<T> AnyFloat(std::string_view text, bool strict);

template <typename From, typename To>
bool Unwrap(const std::optional<From>& parsed, To& value) {
  value = static_cast<To>(parsed.value_or(From{}));
  return parsed.has_value();
}

// 1 to 16 digits. Anything else among them leaves a mark in `strays`.
inline uint64_t Digits(const char* text, size_t count, uint64_t& strays) {
  if (count <= 8) [[likely]] {
    const uint64_t word = digits::Gather(text, count);
    strays |= digits::Strays(word);
    return digits::Value(word);
  }
  const uint64_t high = digits::Gather(text, count - 8);
  const uint64_t low = digits::Gather(text + count - 8, 8);
  strays |= digits::Strays(high) | digits::Strays(low);
  return digits::Value(high) * 100'000'000 + digits::Value(low);
}

// `Range` is the column's integer type, and `T` what holds it.
template <typename T, typename Range = T>
struct Integer {
  using Value = T;
  bool operator()(const char* text, size_t size, T& value) const {
    const size_t minus = text[0] == '-' ? 1 : 0;
    if (size - minus - 1 < 16) [[likely]] {
      uint64_t strays = 0;
      const auto magnitude = static_cast<int64_t>(Digits(text + minus, size - minus, strays));
      const int64_t number = minus != 0 ? -magnitude : magnitude;
      value = static_cast<T>(number);
      if (strays == 0) return number == static_cast<Range>(number);
    }
    const auto number = AnyDecimal({text, size}, 19, 0);
    return Unwrap(number, value) && *number == static_cast<Range>(*number);
  }
};

template <typename T>
class Decimal {
 public:
  using Value = T;
  explicit Decimal(Type type)
      : precision_(type.precision),
        scale_(type.scale),
        tail_(scale_ == 0 ? 0 : scale_ + 1),
        most_whole_(scale_ > 16 ? 0 : std::min({precision_ - scale_, 18 - scale_, 16})),
        unit_(static_cast<uint64_t>(digits::kPowers[scale_])) {}

  bool operator()(const char* text, size_t size, T& value) const {
    const size_t minus = text[0] == '-' ? 1 : 0;
    const size_t whole = size - minus - tail_;
    if (whole - 1 < most_whole_ && (scale_ == 0 || text[size - tail_] == '.')) [[likely]] {
      uint64_t strays = 0;
      uint64_t magnitude = Digits(text + minus, whole, strays) * unit_;
      if (scale_ != 0) magnitude += Digits(text + size - scale_, scale_, strays);
      value = minus != 0 ? -static_cast<T>(magnitude) : static_cast<T>(magnitude);
      if (strays == 0) return true;
    }
    return Unwrap(AnyDecimal({text, size}, precision_, scale_), value);
  }

 private:
  int precision_;
  int scale_;
  size_t tail_;
  size_t most_whole_;
  uint64_t unit_;
};

template <typename T>
struct Float {
  using Value = T;
  bool strict;
  bool operator()(const char* text, size_t size, T& value) const {
    return Unwrap(AnyFloat<T>({text, size}, strict), value);
  }
};

struct Bool {
  using Value = int32_t;
  bool operator()(const char* text, size_t size, int32_t& value) const {
    value = text[0] == 't' ? 1 : 0;
    if (size == 1 && text[0] == "ft"[value]) [[likely]] {
      return true;
    }
    return Unwrap(AnyBool({text, size}), value);
  }
};

// The ten characters of YYYY-MM-DD.
inline bool PlainDate(const char* text, int32_t& days) {
  const uint64_t head = Peek<uint64_t>(text) ^ Peek<uint64_t>("0000-00-");
  const uint64_t tail = Peek<uint16_t>(text + 8) ^ 0x3030;
  const uint64_t word = (head & 0xFFFFFFFF) | (head >> 8 & 0xFFFF00000000) | tail << 48;
  const uint64_t pairs = word * (10 * 256 + 1) >> 8;
  const CivilDate date{.year = static_cast<int64_t>((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF)),
                       .month = static_cast<uint32_t>(pairs >> 32 & 0xFF),
                       .day = static_cast<uint32_t>(pairs >> 48 & 0xFF)};
  days = static_cast<int32_t>(ToDays(date));
  // The 29th of February takes the general path.
  static constexpr std::array<uint8_t, 13> kDays = {0,  31, 28, 31, 30, 31, 30,
                                                    31, 31, 30, 31, 30, 31};
  return ((head & 0xFF0000FF00000000) | digits::Strays(word)) == 0 && date.month <= 12 &&
         date.day - 1 < kDays[date.month];
}

struct Date {
  using Value = int32_t;
  bool operator()(const char* text, size_t size, int32_t& value) const {
    return (size == 10 && PlainDate(text, value)) || Unwrap(AnyDate({text, size}), value);
  }
};

struct Time {
  using Value = int64_t;
  bool operator()(const char* text, size_t size, int64_t& value) const {
    return Unwrap(AnyTime({text, size}), value);
  }
};

// HH:MM:SS with up to six decimals.
inline bool PlainTime(const char* text, size_t size, int64_t& micros) {
  if (size < 8 || size == 9 || size > 15) return false;
  const uint64_t word = Peek<uint64_t>(text) ^ Peek<uint64_t>("00:00:00");
  uint64_t strays = (word & 0x0000FF0000FF0000) | digits::Strays(word);
  const uint64_t pairs = word * (10 * 256 + 1) >> 8;
  const int64_t hour = pairs & 0xFF;
  const int64_t minute = pairs >> 24 & 0xFF;
  const int64_t second = pairs >> 48 & 0xFF;
  micros = ((hour * 60 + minute) * 60 + second) * 1'000'000;
  if (size > 8) {
    // The last eight bytes, of which those before the decimals are dropped.
    const uint64_t last = Peek<uint64_t>(text + size - 8) ^ digits::kZeros;
    const uint64_t fraction = last >> (8 * (17 - size)) << 16;
    strays |= digits::Strays(fraction) | (text[8] ^ '.');
    micros += static_cast<int64_t>(digits::Value(fraction));
  }
  return strays == 0 && hour < 24 && minute < 60 && second < 60;
}

// The length of the usual ways to end a time in UTC; 0 for any other ending.
inline size_t UtcMark(std::string_view text) {
  if (text.ends_with("+00")) return 3;
  if (text.ends_with("+00:00")) return 6;
  return text.ends_with('Z') ? 1 : 0;
}

struct Timestamp {
  using Value = int64_t;
  bool zoned;
  bool operator()(const char* text, size_t size, int64_t& value) const {
    const size_t end = size - (zoned ? UtcMark({text, size}) : 0);
    int32_t days = 0;
    if (end >= 19 && PlainDate(text, days) && (text[10] == ' ' || text[10] == 'T') &&
        PlainTime(text + 11, end - 11, value)) [[likely]] {
      value += days * int64_t{86'400'000'000};
      return true;
    }
    return Unwrap(AnyTimestamp({text, size}, zoned), value);
  }
};

// Calls `visit` with the parser for a column whose type has a fixed width.
template <typename Visit>
auto WithParser(const Column& column, Visit visit) {
  const Type type = column.type;
  const bool strict = type != column.native;
  switch (type.kind) {
    case Type::kBool:
      return visit(Bool{});
    case Type::kInt16:
      return visit(Integer<int32_t, int16_t>{});
    case Type::kInt32:
      return visit(Integer<int32_t>{});
    case Type::kInt64:
      return visit(Integer<int64_t>{});
    case Type::kFloat32:
      return visit(Float<float>{strict});
    case Type::kFloat64:
      return visit(Float<double>{strict});
    case Type::kDecimal:
      return type.width() == 8 ? visit(Decimal<int64_t>(type)) : visit(Decimal<Int128>(type));
    case Type::kDate:
      return visit(Date{});
    case Type::kTime:
      return visit(Time{});
    default:
      return visit(Timestamp{type.kind == Type::kTimestampTz});
  }
}

// Parses one value of a fixed width into `vector`, reading nothing past `text`.
bool Into(const Column& column, std::string_view text, Vector& vector, int row);

}  // namespace spile::parse
