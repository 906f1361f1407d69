#include "delta/column/stamp_form.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/calendar.h"
#include "base/names.h"
#include "db/dialect.h"
#include "model/parse.h"
#include "model/print.h"

namespace spile {
namespace {

// In the order of the shapes.
const std::vector<std::string> kNames = {"iso-day",   "iso-time",     "8-digits",    "14-digits",
                                         "21-digits", "unix-seconds", "unix-millis", "unix-micros"};
constexpr std::string_view kNumberMark = " number";
constexpr std::string_view kDigits = "0123456789";

std::string DigitsIn(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return digits;
}

std::string_view WholePart(std::string_view number) { return number.substr(0, number.find('.')); }

// The digits that follow a decimal point, in millionths.
int64_t Millionths(std::string_view fraction) {
  std::string digits(fraction.substr(0, fraction.find_first_not_of(kDigits)));
  digits.resize(6, '0');
  return *ToInteger(digits);
}

int64_t WithinSecond(Instant instant) { return (instant % kSecond + kSecond) % kSecond; }

}  // namespace

std::optional<StampForm> StampForm::Of(std::string_view sample, bool is_number) {
  if (sample.size() >= 10 && parse::AnyDate(sample.substr(0, 10))) {
    return StampForm(sample.size() == 10 ? kIsoDay : kIsoTime, false);
  }
  const std::string_view whole = WholePart(sample);
  if (whole.find_first_not_of(kDigits) != std::string_view::npos || whole.starts_with('0')) {
    return std::nullopt;
  }
  if (whole.size() == 8) return StampForm(kDigits8, is_number);
  if (whole.size() == 14) return StampForm(kDigits14, is_number);
  if (whole.size() == 21) return StampForm(kDigits21, is_number);
  if (whole.size() == 10) return StampForm(kUnixSeconds, is_number);
  if (whole.size() == 13) return StampForm(kUnixMillis, is_number);
  if (whole.size() == 16) return StampForm(kUnixMicros, is_number);
  return std::nullopt;
}

StampForm StampForm::Named(const std::string& name) {
  return {static_cast<Shape>(FindName(name.substr(0, name.find(' ')), kNames, "form of a stamp")),
          name.ends_with(kNumberMark)};
}

std::string StampForm::Name() const {
  return kNames[shape_] + std::string(is_number_ ? kNumberMark : "");
}

int64_t StampForm::UnixUnit() const {
  if (shape_ == kUnixSeconds) return kSecond;
  return shape_ == kUnixMillis ? kSecond / 1000 : 1;
}

Instant StampForm::Read(std::string_view value) const {
  const size_t fraction_at = shape_ == kDigits21 ? 14 : WholePart(value).size() + 1;
  const int64_t fraction = Millionths(value.substr(std::min(fraction_at, value.size())));
  if (is_utc()) {
    return ToInteger(WholePart(value)).value_or(0) * UnixUnit() + fraction * UnixUnit() / kSecond;
  }
  std::string digits = DigitsIn(value.substr(0, std::string_view("YYYY-MM-DD hh:mm:ss").size()));
  digits.resize(14, '0');
  const auto part = [&](size_t at, size_t size, int64_t least, int64_t most) {
    return std::clamp(*ToInteger(digits.substr(at, size)), least, most);
  };
  CivilDate date{.year = part(0, 4, 1, 9999), .month = static_cast<uint32_t>(part(4, 2, 1, 12))};
  date.day = part(6, 2, 1, DaysInMonth(date.year, date.month));
  return ToDays(date) * kDay + fraction +
         ((part(8, 2, 0, 23) * 60 + part(10, 2, 0, 59)) * 60 + part(12, 2, 0, 59)) * kSecond;
}

std::string StampForm::Write(Instant instant, char between) const {
  // Below this, the year has no four digits, and the form no order.
  const Instant earliest = ToDays({is_number_ ? 1000 : 1, 1, 2}) * kDay;
  instant = std::max(instant, is_utc() ? kSecond : earliest);
  const int64_t micros = WithinSecond(instant);
  const std::string fraction = micros == 0 ? "" : fmt::format(".{:06}", micros);
  std::string text = print::ToString(print::Timestamp{}, instant).substr(0, 19) + fraction;
  text[10] = between;
  if (is_utc()) {
    text = std::to_string(instant / UnixUnit()) + (shape_ == kUnixSeconds ? fraction : "");
  } else if (shape_ >= kDigits8) {
    text = DigitsIn(text);
    text.resize(shape_ == kDigits8 ? 8 : shape_ == kDigits14 ? 14 : 21, '0');
    if (shape_ == kDigits14) text += fraction;
  } else if (shape_ == kIsoDay || text.ends_with(" 00:00:00")) {
    // Also a midnight, so that a value that is only a date is not less.
    text.resize(10);
  }
  return is_number_ ? text : QuoteText(text);
}

// Where ISO stamps are text, a space between date and time sorts before a T, and both occur.
std::string StampForm::Floor(Instant instant) const {
  return Write(instant - WithinSecond(instant), ' ');
}

std::string StampForm::UpTo(const std::string& value, Instant instant) const {
  if (shape_ == kIsoDay || shape_ == kDigits8) return value + " < " + Floor(instant + kDay);
  // As a double, a number may not differ from its next microsecond. Text can end in more zeros.
  if (is_utc() || (is_number_ && shape_ == kDigits14)) return value + " <= " + Write(instant, ' ');
  const Instant next = instant + 1;
  if (shape_ != kIsoTime) return value + " < " + Write(next, ' ');
  return fmt::format("{0} < {1} and ({0} < {2} or {0} >= {3})", value, Write(next, 'T'),
                     Write(next, ' '), Write(next - TimeOfDay(next), 'T'));
}

std::string StampForm::LeastSet() const {
  if (is_number_) return "1";
  return shape_ >= kDigits8 ? "'00010102'" : "'0001-01-02'";
}

}  // namespace spile
