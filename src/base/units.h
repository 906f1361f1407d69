#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spile {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;
inline constexpr int64_t kGiB = 1024 * kMiB;

// Bytes from "128MB" or "1.5 GiB". Both `KB` and `KiB` are 1024. Throws a usage error.
int64_t ParseSize(std::string_view text);

// Microseconds from "500ms", "5s", "10min", "1.5h" or "3d". Throws a usage error.
int64_t ParseDuration(std::string_view text);

// "12.3 MB".
std::string FormatSize(int64_t bytes);

// "0.42 s", "3 min 05 s".
std::string FormatSeconds(double seconds);

}  // namespace spile
