// The parsers, the printers and the calendar under them.
#include "model/parse.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "model/print.h"
#include "testing/helpers.h"

namespace spile {
namespace {

// Digits follow the text, which a parser may read but must not use.
template <typename Parser>
std::optional<typename Parser::Value> Parse(Parser parser, const std::string& text) {
  typename Parser::Value value{};
  if (!parser((text + "12345678").data(), text.size(), value)) return std::nullopt;
  return value;
}

template <typename Printer>
std::string Print(Printer printer, typename Printer::Value value) {
  const std::string text = print::ToString(printer, value);
  EXPECT_LE(std::ssize(text), Printer::kWidest) << text;
  return text;
}

// With one character replaced, added or dropped.
std::string Damage(std::string text, Random& random) {
  return text.replace(random.Below(text.size() + 1), random.Below(2),
                      random.Text(random.Below(2), "0123456789-+.:/ Te\xb0"));
}

std::string PlainDecimal(Int128 value, int scale) {
  std::string text;
  for (Int128 rest = value; rest != 0 || std::ssize(text) <= scale; rest /= 10) {
    text.insert(0, 1, '0' + std::abs(static_cast<int>(rest % 10)));
  }
  if (scale != 0) text.insert(text.size() - scale, ".");
  return value < 0 ? "-" + text : text;
}

template <typename T, typename Range>
void CheckIntegers() {
  using Limits = std::numeric_limits<Range>;
  const parse::Integer<T, Range> parser;
  Random random;
  for (int i = 0; i < 5000; ++i) {
    const Int128 edge = Int128{i % 2 == 0 ? Limits::min() : Limits::max()} + i / 2 - 1;
    const Int128 value = i < 6 ? edge : random.Digits(20);
    const std::string text = PlainDecimal(value, 0);
    const bool fits = value >= Limits::min() && value <= Limits::max();
    ASSERT_EQ(Parse(parser, text), fits ? std::optional<T>(value) : std::nullopt) << text;
    ASSERT_TRUE(!fits || Print(print::Decimal<T>{}, value) == text) << text;
    const std::string damaged = Damage(text, random);
    auto general = parse::AnyDecimal(damaged, 19, 0);
    if (general < Limits::min() || general > Limits::max()) general.reset();
    ASSERT_TRUE(Parse(parser, damaged) == general) << damaged;
  }
}

TEST(Parse, IntegersAreExactOrRefused) {
  CheckIntegers<int32_t, int16_t>();
  CheckIntegers<int32_t, int32_t>();
  CheckIntegers<int64_t, int64_t>();
}

template <typename T>
void CheckDecimals(Type type, Random& random) {
  SCOPED_TRACE(type.Name());
  const parse::Decimal<T> parser(type);
  ASSERT_FALSE(Parse(parser, PlainDecimal(digits::kPowers[type.precision], type.scale)));
  ASSERT_FALSE(Parse(parser, PlainDecimal(1, type.scale + 1)));
  for (int i = 0; i < 50; ++i) {
    const auto value = static_cast<T>(random.Digits(type.precision));
    const std::string text = PlainDecimal(value, type.scale);
    ASSERT_EQ(Print(print::Decimal<T>{type.scale}, value), text);
    ASSERT_TRUE(Parse(parser, text) == value) << text;
    const std::string damaged = Damage(text, random);
    ASSERT_TRUE(Parse(parser, damaged) == parse::AnyDecimal(damaged, type.precision, type.scale))
        << damaged;
  }
}

TEST(Parse, DecimalsOfEveryPrecisionAndScaleAreExactOrRefused) {
  Random random;
  for (int precision = 1; precision <= Type::kMaxPrecision; ++precision) {
    for (int scale = 0; scale <= precision && !HasFailure(); ++scale) {
      const Type type{Type::kDecimal, precision, scale};
      type.width() == 8 ? CheckDecimals<int64_t>(type, random)
                        : CheckDecimals<Int128>(type, random);
    }
  }
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int days = -1'500'000; days < 3'100'000; days += std::abs(days) < 50'000 ? 1 : 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days{std::chrono::days{days}}};
    const CivilDate date = FromDays(days);
    ASSERT_TRUE(date.year == static_cast<int>(expected.year()) &&
                date.month == static_cast<unsigned>(expected.month()) &&
                date.day == static_cast<unsigned>(expected.day()) && ToDays(date) == days)
        << days;
    ASSERT_EQ(date.day == DaysInMonth(date.year, date.month), FromDays(days + 1).day == 1) << days;
  }
}

TEST(Parse, DatesAndTimesComeBackFromTheirTextAndQuickPathsAgreeWithGeneralOnes) {
  Random random;
  for (int i = 0; i < 20'000; ++i) {
    // Half of them lie between 200 BC and the year 10100.
    const auto days =
        static_cast<int32_t>(i % 2 == 0 ? random.Bits() : random.Below(3'770'000) - 800'000);
    const std::string date = Print(print::Date{}, days);
    ASSERT_EQ(Parse(parse::Date{}, date), days) << date;
    const std::string bad_date = Damage(date, random);
    ASSERT_EQ(Parse(parse::Date{}, bad_date), parse::AnyDate(bad_date)) << bad_date;

    int64_t micros = random.Below(kDay);
    micros -= micros % static_cast<int64_t>(digits::kPowers[random.Below(8)]);
    ASSERT_EQ(Parse(parse::Time{}, Print(print::Time{}, micros)), micros);

    const int64_t instant = days % 106'000'000 * kDay + micros;
    for (const bool zoned : {false, true}) {
      const parse::Timestamp parser{zoned};
      ASSERT_EQ(Parse(parser, Print(print::Timestamp{zoned}, instant)), instant);
      const std::string text = Print(print::Timestamp{}, instant) + (zoned ? "+00" : "");
      ASSERT_EQ(Parse(parser, text), instant) << text;
      const std::string damaged = Damage(text, random);
      ASSERT_EQ(Parse(parser, damaged), parse::AnyTimestamp(damaged, zoned)) << damaged;
    }
  }
}

template <typename T, typename Bits>
void CheckFloats() {
  Random random;
  for (int i = 0; i < 20'000; ++i) {
    const T value = i % 2 == 0 ? std::bit_cast<T>(static_cast<Bits>(random.Bits() >> (i % 64)))
                               : static_cast<T>(random.Digits(18)) / 100;
    const std::string text = Print(print::Float<T>{}, value);
    const auto back = Parse(parse::Float<T>{.strict = true}, text);
    ASSERT_TRUE(back) << text;
    ASSERT_TRUE(std::isnan(value) ? text == "NaN"
                                  : std::bit_cast<Bits>(*back) == std::bit_cast<Bits>(value))
        << text;
  }
}

TEST(Parse, FloatsComeBackBitForBit) {
  CheckFloats<float, uint32_t>();
  CheckFloats<double, uint64_t>();
}

TEST(Parse, TextBecomesItsOneFormOrIsRefused) {
  struct Case {
    const char* type;
    const char* text;
    const char* result = "refused";
  };
  const std::vector<Case> cases = {
      {"boolean", "t", "true"},
      {"boolean", "FALSE", "false"},
      {"boolean", "2"},
      {"boolean", ""},
      {"int32", "1e3", "1000"},
      {"int32", "1.5"},
      {"int32", "-"},
      {"int32", ""},
      {"int64", "18446744073709551615"},
      {"decimal(5,2)", "1.5000", "1.50"},
      {"decimal(5,2)", "-0.00", "0.00"},
      {"decimal(5,2)", "NaN"},
      {"decimal(38,10)", "1e-30"},
      {"float64", "-0", "-0"},
      {"float64", "-Infinity", "-Infinity"},
      {"float64", "5e-324", "5e-324"},
      {"float64", "9007199254740993"},
      {"float32", "1e39"},
      {"date", "0001-12-31 BC", "0000-12-31"},
      {"date", "4714-11-24 BC", "-4713-11-24"},
      {"date", "10000-01-01", "+10000-01-01"},
      {"date", "2000-02-29 00:00:00", "2000-02-29"},
      {"date", "1900-02-29"},
      {"date", "2024-00-10"},
      {"date", "2024-01-01 00:00:01"},
      {"date", "infinity"},
      {"time", "23:59:59.9999990", "23:59:59.999999"},
      {"time", "23:59:59.9999999"},
      {"time", "24:00:00"},
      {"timestamp", "1969-12-31 23:59:59.5", "1969-12-31T23:59:59.5"},
      {"timestamp", "2024-01-01 10:00:00+00"},
      {"timestamp", "294276-12-31 23:59:59"},
      {"timestamptz", "2024-01-01 00:00:00+05:30", "2023-12-31T18:30:00Z"},
      {"timestamptz", "1883-01-01 00:00:00-00:53:28", "1883-01-01T00:53:28Z"},
  };
  for (const Case& c : cases) {
    const Column column{.native = {Type::kText}, .type = Type::Parse(c.type)};
    Vector vector(column.type);
    vector.Reset(1);
    EXPECT_EQ(parse::Into(column, c.text, vector, 0) ? print::Cell(vector, 0) : "refused", c.result)
        << c.type << " " << c.text;
  }
}

TEST(Type, HoldsOnlyTypesThatAreNoWider) {
  const auto holds = [](const char* a, const char* b) {
    return Type::Parse(a).Holds(Type::Parse(b));
  };
  const std::vector<std::pair<const char*, const char*>> wide_and_narrow = {
      {"int32", "int16"},        {"int64", "int32"},         {"float64", "float32"},
      {"decimal(5,0)", "int16"}, {"decimal(21,2)", "int64"}, {"decimal(11,3)", "decimal(10,2)"}};
  for (const auto& [wide, narrow] : wide_and_narrow) {
    EXPECT_TRUE(holds(wide, narrow) && holds(wide, wide) && !holds(narrow, wide)) << wide;
  }
  const std::vector<std::pair<const char*, const char*>> apart = {
      {"decimal(10,3)", "decimal(10,2)"}, {"decimal(20,2)", "int64"}, {"float64", "int64"},
      {"timestamp", "timestamptz"},       {"text", "bytes"},          {"int16", "boolean"}};
  for (const auto& [a, b] : apart) EXPECT_FALSE(holds(a, b) || holds(b, a)) << a;
}

}  // namespace
}  // namespace spile
