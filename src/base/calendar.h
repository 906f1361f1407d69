#pragma once

#include <cstdint>

// The proleptic Gregorian calendar. <chrono>'s ends at the year 32767, and databases' go further.
namespace spile {

struct CivilDate {
  int64_t year;  // Astronomical: 0 is 1 BC.
  uint32_t month;
  uint32_t day;
};

namespace calendar {

// Both conversions count from the 1st of March of a year so far back that nothing is negative, and
// the leap day comes last in its year.
inline constexpr int64_t kCyclesBack = 30'000;
inline constexpr int64_t kYearsBack = 400 * kCyclesBack;
inline constexpr int64_t kDaysBack = 146'097 * kCyclesBack + 719'468;

}  // namespace calendar

inline uint32_t DaysInMonth(int64_t year, uint32_t month) {
  if (month != 2) return 30 + ((month + month / 8) & 1);
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

// Days since 1970-01-01.
inline int64_t ToDays(CivilDate date) {
  const uint32_t early = date.month <= 2 ? 1 : 0;
  const auto year = static_cast<uint64_t>(date.year + calendar::kYearsBack - early);
  const uint32_t month = date.month + 12 * early - 3;
  const uint64_t days =
      year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date.day - 1;
  return static_cast<int64_t>(days) - calendar::kDaysBack;
}

inline CivilDate FromDays(int64_t days) {
  const uint64_t quarters = 4 * static_cast<uint64_t>(days + calendar::kDaysBack) + 3;
  const uint64_t century = quarters / 146'097;
  const uint32_t in_century = static_cast<uint32_t>(quarters % 146'097) | 3;
  const uint32_t fifths = 5 * (in_century % 1461 / 4) + 2;
  const uint32_t month = fifths / 153;
  const uint32_t early = month >= 10 ? 1 : 0;
  return {.year = static_cast<int64_t>(100 * century + in_century / 1461 + early) -
                  calendar::kYearsBack,
          .month = month + 3 - 12 * early,
          .day = fifths % 153 / 5 + 1};
}

}  // namespace spile
