#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "base/units.h"

namespace spile {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// The `files:` settings of an extractor.
struct FileOptions {
  std::string format = "csv";
  std::string compression;  // Empty for the format's default.
  std::optional<int> compression_level;
  bool header = true;
  char delimiter = ',';
  bool quote_all = false;
  int64_t max_file_size = 128 * kMiB;
  int64_t package_rows = kNoLimit;
  bool one_file = false;
  bool empty_data_file = false;
  bool empty_request_file = true;
};

}  // namespace spile
