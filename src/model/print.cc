#include "model/print.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace spile::print {
namespace {

char* Text(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

template <typename T>
char* Shortest(char* out, T value) {
  if (std::isnan(value)) return Text(out, "NaN");
  if (std::isinf(value)) return Text(out, value < 0 ? "-Infinity" : "Infinity");
  // Past this, the plain form would print digits that only the binary value has.
  constexpr T kLargestPlain = sizeof(T) == 4 ? 1e7 : 1e15;
  char* end = out + Float<T>::kWidest;
  if (std::abs(value) >= kLargestPlain) {
    return std::to_chars(out, end, value, std::chars_format::scientific).ptr;
  }
  return std::to_chars(out, end, value).ptr;
}

}  // namespace

char* AnyDecimal(char* out, Int128 value, int scale) {
  if (value < 0) *out++ = '-';
  UInt128 magnitude = value < 0 ? -static_cast<UInt128>(value) : value;
  std::array<char, 40> text{};
  text.fill('0');
  for (char* at = text.end(); magnitude != 0; magnitude /= 100'000'000) {
    at -= 8;
    Poke(at, digits::Spread(magnitude % 100'000'000) | digits::kZeros);
  }
  char* point = text.end() - scale;
  out =
      std::copy(std::find_if(text.begin(), point - 1, [](char c) { return c != '0'; }), point, out);
  if (scale == 0) return out;
  *out = '.';
  return std::copy(point, text.end(), out + 1);
}

char* AnyYear(char* out, int64_t year) {
  *out = year < 0 ? '-' : '+';
  return Short(out + 1, std::abs(year), 4);
}

char* AnyFloat(char* out, float value) { return Shortest(out, value); }
char* AnyFloat(char* out, double value) { return Shortest(out, value); }

char* Hex(char* out, std::string_view bytes) {
  const auto digit = [](int value) { return static_cast<char>(value + (value < 10 ? '0' : 'W')); };
  for (const unsigned char byte : bytes) {
    *out++ = digit(byte >> 4);
    *out++ = digit(byte & 15);
  }
  return out;
}

std::string HexString(std::string_view bytes) {
  std::string text(2 * bytes.size(), '\0');
  Hex(text.data(), bytes);
  return text;
}

std::string Cell(const Vector& vector, int row) {
  if (vector.type().kind == Type::kText) return std::string(vector.BytesAt(row));
  if (vector.type().kind == Type::kBytes) return HexString(vector.BytesAt(row));
  return WithPrinter(vector.type(), [&]<typename Printer>(Printer printer) {
    return ToString(printer, vector.values<typename Printer::Value>()[row]);
  });
}

std::optional<std::string> SourceText(const Batch& batch, int row, int column) {
  if (!batch.columns[column].IsNull(row)) return Cell(batch.columns[column], row);
  for (const BadValue& bad : batch.BadValuesOf(row)) {
    if (bad.column == column) return bad.text;
  }
  return std::nullopt;
}

}  // namespace spile::print
