#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/calendar.h"
#include "base/clock.h"
#include "model/batch.h"
#include "model/digits.h"

// The one text form of each value: ISO 8601, decimals with their scale, the shortest digits that
// give a float back. A printer writes at `out` and returns the end. It writes at most `kWidest`
// characters, and can touch 8 bytes more.
namespace spile::print {

char* AnyDecimal(char* out, Int128 value, int scale);
char* AnyYear(char* out, int64_t year);
char* AnyFloat(char* out, float value);
char* AnyFloat(char* out, double value);
// Two lower-case digits for each byte.
char* Hex(char* out, std::string_view bytes);

// A number below 10^8, with leading zeros up to `fewest` digits.
inline char* Short(char* out, uint32_t value, int fewest = 1) {
  const uint64_t word = digits::Spread(value);
  const int skipped = std::countr_zero(word | uint64_t{1} << (64 - 8 * fewest)) & ~7;
  Poke(out, (word | digits::kZeros) >> skipped);
  return out + 8 - skipped / 8;
}

// Integers too, with a scale of 0.
template <typename T>
struct Decimal {
  using Value = T;
  static constexpr int kWidest = sizeof(T) == 16 ? 41 : 21;
  int scale = 0;

  char* operator()(char* out, T value) const {
    constexpr int64_t kEight = 100'000'000;
    if (scale > 7 || Int128{value} <= -kEight * kEight || Int128{value} >= kEight * kEight)
        [[unlikely]] {
      return AnyDecimal(out, value, scale);
    }
    const auto number = static_cast<int64_t>(value);
    const auto magnitude = static_cast<uint64_t>(number < 0 ? -number : number);
    *out = '-';
    out += number < 0 ? 1 : 0;
    uint64_t low = 0;
    if (magnitude < kEight) [[likely]] {
      low = digits::Spread(magnitude);
      out = Short(out, magnitude, scale + 1);
    } else {
      low = digits::Spread(magnitude % kEight);
      out = Short(out, magnitude / kEight);
      Poke(out, low | digits::kZeros);
      out += 8;
    }
    if (scale == 0) return out;
    out[-scale] = '.';
    Poke(out - scale + 1, (low | digits::kZeros) >> (64 - 8 * scale));
    return out + 1;
  }
};

template <typename T>
struct Float {
  using Value = T;
  static constexpr int kWidest = 24;
  char* operator()(char* out, T value) const { return AnyFloat(out, value); }
};

struct Bool {
  using Value = int32_t;
  static constexpr int kWidest = 5;
  char* operator()(char* out, int32_t value) const {
    std::memcpy(out, &"falsetrue"[5 * value], 5);
    return out + 5 - value;
  }
};

struct Date {
  using Value = int32_t;
  static constexpr int kWidest = 14;
  char* operator()(char* out, int32_t days) const {
    const CivilDate date = FromDays(days);
    const bool plain = date.year >= 0 && date.year <= 9999;
    const uint32_t year = plain ? static_cast<uint32_t>(date.year) : 0;
    const uint64_t word = digits::Spread(year * 10'000 + date.month * 100 + date.day);
    if (plain) [[likely]] {
      Poke(out, word | digits::kZeros);
      out += 4;
    } else {
      out = AnyYear(out, date.year);
    }
    Poke(out, (word >> 24 & 0xFFFF00) | (word >> 16 & 0xFFFF00000000) | Peek<uint64_t>("-00-00\0"));
    return out + 6;
  }
};

struct Time {
  using Value = int64_t;
  static constexpr int kWidest = 15;
  char* operator()(char* out, int64_t micros) const {
    const auto seconds = static_cast<uint32_t>(micros / kSecond);
    const uint64_t word =
        digits::Spread(seconds / 3600 * 1'000'000 + seconds / 60 % 60 * 1000 + seconds % 60);
    Poke(out, word | Peek<uint64_t>("00:00:00"));
    const uint64_t fraction = digits::Spread(micros % kSecond) >> 8;
    Poke(out + 8, fraction | Peek<uint64_t>(".000000"));
    return out + 16 - std::countl_zero(fraction) / 8;
  }
};

struct Timestamp {
  using Value = int64_t;
  static constexpr int kWidest = Date::kWidest + Time::kWidest + 2;
  bool zoned = false;
  char* operator()(char* out, int64_t micros) const {
    const int64_t early = micros % kDay < 0 ? 1 : 0;
    out = Date{}(out, static_cast<int32_t>(micros / kDay - early));
    *out = 'T';
    out = Time{}(out + 1, micros % kDay + early * kDay);
    *out = 'Z';
    return out + (zoned ? 1 : 0);
  }
};

// Calls `visit` with the printer for a type of fixed width.
template <typename Visit>
auto WithPrinter(Type type, Visit visit) {
  switch (type.kind) {
    case Type::kBool:
      return visit(Bool{});
    case Type::kInt16:
    case Type::kInt32:
      return visit(Decimal<int32_t>{});
    case Type::kInt64:
    case Type::kDecimal:
      return type.width() == 8 ? visit(Decimal<int64_t>{type.scale})
                               : visit(Decimal<Int128>{type.scale});
    case Type::kFloat32:
      return visit(Float<float>{});
    case Type::kFloat64:
      return visit(Float<double>{});
    case Type::kDate:
      return visit(Date{});
    case Type::kTime:
      return visit(Time{});
    default:
      return visit(Timestamp{type.kind == Type::kTimestampTz});
  }
}

template <typename Printer>
std::string ToString(Printer printer, typename Printer::Value value) {
  std::string text(Printer::kWidest + 8, '\0');
  text.resize(printer(text.data(), value) - text.data());
  return text;
}

std::string HexString(std::string_view bytes);

// One value that is not NULL, of any type.
std::string Cell(const Vector& vector, int row);

// A cell as the source has it, also if it is a bad value. Nothing for NULL. The bad values
// must be sorted.
std::optional<std::string> SourceText(const Batch& batch, int row, int column);

inline std::string Utc(Instant instant) { return ToString(Timestamp{true}, instant); }

}  // namespace spile::print
