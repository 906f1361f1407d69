#include "model/parse.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/clock.h"
#include "base/text.h"

namespace spile::parse {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Reads text from the front. After a step that fails, `done` is never true.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return ok_ && rest_.empty(); }
  void Require(bool condition) { ok_ = ok_ && condition; }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool TakeLast(std::string_view suffix) {
    if (!rest_.ends_with(suffix)) return false;
    rest_.remove_suffix(suffix.size());
    return true;
  }
  // -1, 1, or 0 if there is no sign.
  int Sign() {
    if (Take('-')) return -1;
    return Take('+') ? 1 : 0;
  }
  std::string_view DigitRun(size_t most = std::string_view::npos) {
    size_t count = 0;
    while (count < std::min(most, rest_.size()) && IsDigit(rest_[count])) ++count;
    const std::string_view run = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return run;
  }
  int64_t Number(size_t fewest, size_t most, int64_t largest) {
    const std::string_view run = DigitRun(most);
    int64_t number = 0;
    for (const char digit : run) number = number * 10 + (digit - '0');
    Require(run.size() >= fewest && number <= largest);
    return number;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

// A number as its digits, without zeros at either end, times a power of ten.
struct Scientific {
  bool negative = false;
  std::string digits;
  int64_t exponent = 0;

  bool operator==(const Scientific&) const = default;
};

std::optional<Scientific> ScanNumber(std::string_view text) {
  Scanner in(text);
  Scientific number;
  number.negative = in.Sign() < 0;
  number.digits = in.DigitRun();
  const std::string_view fraction = in.Take('.') ? in.DigitRun() : "";
  number.digits += fraction;
  in.Require(!number.digits.empty());
  if (in.Take('e') || in.Take('E')) {
    const int sign = in.Sign() < 0 ? -1 : 1;
    number.exponent = sign * in.Number(1, 6, 999'999);
  }
  if (!in.done()) return std::nullopt;
  const size_t end = number.digits.find_last_not_of('0') + 1;
  if (end == 0) return Scientific{};
  number.exponent += static_cast<int64_t>(number.digits.size() - end - fraction.size());
  number.digits.resize(end);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

int64_t ScanDate(Scanner& in) {
  const bool before_christ = in.TakeLast(" BC");
  const int sign = in.Sign() < 0 ? -1 : 1;
  int64_t year = sign * in.Number(4, 7, 9'999'999);
  if (before_christ) year = 1 - year;
  in.Require(in.Take('-'));
  const auto month = static_cast<uint32_t>(in.Number(2, 2, 12));
  in.Require(in.Take('-'));
  const auto day = static_cast<uint32_t>(in.Number(2, 2, DaysInMonth(year, month)));
  in.Require(month >= 1 && day >= 1);
  return ToDays({year, month, day});
}

int64_t ScanTime(Scanner& in) {
  int64_t seconds = in.Number(2, 2, 23) * 3600;
  in.Require(in.Take(':'));
  seconds += in.Number(2, 2, 59) * 60;
  if (!in.Take(':')) return seconds * kSecond;
  seconds += in.Number(2, 2, 59);
  if (!in.Take('.')) return seconds * kSecond;
  std::string fraction(in.DigitRun());
  in.Require(!fraction.empty() && fraction.find_first_not_of('0', 6) == std::string::npos);
  fraction.resize(6, '0');
  return seconds * kSecond + *ToInteger(fraction);
}

int64_t ScanOffset(Scanner& in) {
  if (in.Take('Z')) return 0;
  const int sign = in.Sign();
  if (sign == 0) return 0;
  int64_t seconds = in.Number(2, 2, 23) * 3600;
  seconds += in.Number(in.Take(':') ? 2 : 0, 2, 59) * 60;
  if (in.Take(':')) seconds += in.Number(2, 2, 59);
  return sign * seconds * kSecond;
}

}  // namespace

std::optional<Int128> AnyDecimal(std::string_view text, int precision, int scale) {
  const auto number = ScanNumber(text);
  if (!number) return std::nullopt;
  if (number->digits.empty()) return 0;
  const int64_t zeros = number->exponent + scale;
  if (zeros < 0 || std::ssize(number->digits) + zeros > precision) return std::nullopt;
  Int128 value = 0;
  for (const char digit : number->digits) value = value * 10 + (digit - '0');
  value *= static_cast<Int128>(digits::kPowers[zeros]);
  return number->negative ? -value : value;
}

std::optional<int32_t> AnyDate(std::string_view text) {
  Scanner in(text);
  const int64_t days = ScanDate(in);
  if (in.Take(' ') || in.Take('T')) in.Require(ScanTime(in) == 0);
  if (!in.done() || days != static_cast<int32_t>(days)) return std::nullopt;
  return static_cast<int32_t>(days);
}

std::optional<int64_t> AnyTime(std::string_view text) {
  Scanner in(text);
  const int64_t micros = ScanTime(in);
  return in.done() ? std::optional(micros) : std::nullopt;
}

std::optional<int64_t> AnyTimestamp(std::string_view text, bool zoned) {
  Scanner in(text);
  Int128 micros = Int128{ScanDate(in)} * kDay;
  if (in.Take(' ') || in.Take('T')) {
    micros += ScanTime(in);
    if (zoned) micros -= ScanOffset(in);
  }
  // Some readers take the largest value for infinity.
  constexpr int64_t kLimit = std::numeric_limits<int64_t>::max();
  if (!in.done() || micros >= kLimit || micros <= -kLimit) return std::nullopt;
  return static_cast<int64_t>(micros);
}

std::optional<bool> AnyBool(std::string_view text) {
  const std::string lower = ToLower(text);
  if (lower == "1" || lower == "t" || lower == "true") return true;
  if (lower == "0" || lower == "f" || lower == "false") return false;
  return std::nullopt;
}

template <typename T>
std::optional<T> AnyFloat(std::string_view text, bool strict) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (strict && std::isfinite(value)) {
    std::array<char, 32> back{};
    char* back_end =
        std::to_chars(back.begin(), back.end(), value, std::chars_format::scientific).ptr;
    if (ScanNumber(text) != ScanNumber({back.begin(), back_end})) return std::nullopt;
  }
  return value;
}
template std::optional<float> AnyFloat(std::string_view, bool);
template std::optional<double> AnyFloat(std::string_view, bool);

bool Into(const Column& column, std::string_view text, Vector& vector, int row) {
  thread_local Buffer padded;
  padded.Clear();
  padded.Append(text);
  Poke<uint64_t>(padded.data() + text.size(), 0);
  return WithParser(column, [&]<typename Parser>(Parser parser) {
    return parser(padded.data(), text.size(), vector.values<typename Parser::Value>()[row]);
  });
}

}  // namespace spile::parse
