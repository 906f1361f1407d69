#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace spile {
namespace {

struct Unit {
  std::string_view name;
  int64_t factor;
};

int64_t ParseQuantity(std::string_view text, std::span<const Unit> units, std::string_view noun,
                      std::string_view examples) {
  const std::string lower = ToLower(Trim(text));
  double number = 0;
  const char* end = lower.data() + lower.size();
  const auto [rest, error] = std::from_chars(lower.data(), end, number, std::chars_format::fixed);
  const auto unit = std::ranges::find(units, Trim({rest, end}), &Unit::name);
  constexpr double kLargest = 1e18;
  if (error == std::errc() && unit != units.end()) {
    const double quantity = number * static_cast<double>(unit->factor);
    if (quantity >= 0 && quantity <= kLargest) return static_cast<int64_t>(quantity);
  }
  throw Error::Usage(fmt::format("{} is not a {}", Excerpt(text), noun),
                     fmt::format("write a number and a unit, such as {}", examples));
}

}  // namespace

int64_t ParseSize(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>({{"b", 1},
                                                      {"kb", kKiB},
                                                      {"kib", kKiB},
                                                      {"mb", kMiB},
                                                      {"mib", kMiB},
                                                      {"gb", kGiB},
                                                      {"gib", kGiB},
                                                      {"tb", 1024 * kGiB},
                                                      {"tib", 1024 * kGiB}});
  return ParseQuantity(text, kUnits, "size", "500KB, 128MB or 1.5GB");
}

int64_t ParseDuration(std::string_view text) {
  constexpr int64_t kMinute = 60 * kSecond;
  constexpr int64_t kHour = 60 * kMinute;
  static constexpr auto kUnits = std::to_array<Unit>({{"ms", kSecond / 1000},
                                                      {"s", kSecond},
                                                      {"sec", kSecond},
                                                      {"second", kSecond},
                                                      {"seconds", kSecond},
                                                      {"m", kMinute},
                                                      {"min", kMinute},
                                                      {"minute", kMinute},
                                                      {"minutes", kMinute},
                                                      {"h", kHour},
                                                      {"hour", kHour},
                                                      {"hours", kHour},
                                                      {"d", kDay},
                                                      {"day", kDay},
                                                      {"days", kDay}});
  return ParseQuantity(text, kUnits, "duration", "500ms, 5s, 10min, 2h or 3d");
}

std::string FormatSize(int64_t bytes) {
  if (bytes < kKiB) return fmt::format("{} B", bytes);
  constexpr std::string_view kPrefixes = "KMGTPE";
  size_t prefix = 0;
  for (; bytes >= kMiB; bytes /= kKiB) ++prefix;
  return fmt::format("{:.1f} {}B", static_cast<double>(bytes) / kKiB, kPrefixes[prefix]);
}

std::string FormatSeconds(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 60) return fmt::format("{:.2f} s", seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace spile
