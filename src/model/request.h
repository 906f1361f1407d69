#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/json.h"

namespace spile {

struct DataFile {
  std::string path;  // From the container.
  int64_t rows = 0;
  int64_t bytes = 0;
  uint32_t crc32 = 0;
};

// For each setting that changed values, how many it changed in each column.
using ChangeCounts = std::map<std::string, std::map<std::string, int64_t>>;

// One run of one extractor.
struct Request {
  enum class Status : char { kSucceeded = 'S', kError = 'E', kDied = 'F' };
  enum class LoadType : char { kInitOnly = 'I', kInit = 'L', kDelta = 'D', kRepair = 'F' };

  int64_t number = 0;
  Status status = Status::kDied;
  std::string extractor;
  std::string target_table;
  std::string container;
  std::string user;
  std::string job_name;
  std::string job_id;
  Instant start = 0;
  Instant finish = 0;
  std::string delta_type = "FULL";
  LoadType load_type = LoadType::kRepair;
  int schema_version = 0;
  bool truncate = false;
  std::optional<std::string> position;  // After this request.

  int64_t lines_read = 0;
  int64_t lines_transferred = 0;
  int64_t lines_rejected = 0;
  ChangeCounts changed_values;
  std::vector<DataFile> files;
  std::vector<DataFile> reject_files;
  std::vector<DataFile> superseded;

  std::string error;
  std::string hint;

  int64_t Bytes() const;
  double Seconds() const { return static_cast<double>(finish - start) / kSecond; }
};

// Ten digits.
std::string FormatRequestNumber(int64_t number);

// The value of `GlueRequest` in a request file, and back.
Json ToJson(const Request& request);
Request RequestFromJson(const Json& json);

}  // namespace spile
