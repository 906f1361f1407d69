#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "model/request.h"

namespace spile {

// The command line, checked for its form alone.
struct Arguments {
  std::string command;
  std::string config = "spile.yaml";
  bool json = false;
  int workers = 0;     // 0 for the default.
  int64_t memory = 0;  // Likewise.

  std::vector<std::string> names;  // Of extractors; for `init`, patterns.
  std::string group;
  std::string source;
  std::string table;
  std::string target;
  std::string target_table;
  std::string folder = "spile-demo";
  std::string job_name;
  std::string job_id;
  std::optional<Request::LoadType> load;
  std::optional<int64_t> every;  // Microseconds.
  std::optional<std::string> position;
  bool yes = false;
  bool print = false;
  int64_t limit = 20;

  // What the flags change in each extractor.
  std::vector<std::function<void(Extractor&)>> overrides;
};

// Nothing if the user asked for help or the version, which it has printed. Throws a usage error.
std::optional<Arguments> ParseArguments(std::vector<std::string> words, const std::string& version);

}  // namespace spile
