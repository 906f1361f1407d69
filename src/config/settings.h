#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/config.h"

namespace spile {

// A setting of an extractor that is one value, and so both a key in spile.yaml and a flag.
struct Setting {
  enum class Section { kTop, kDelta, kFiles };

  Section section;
  std::string key;
  std::string values;  // For help; empty for true or false.
  std::string help;
  std::function<void(Extractor&, const std::string&)> set;  // Throws a usage error.
};

const std::vector<Setting>& Settings();

bool ParseBool(const std::string& text);
// Throws a usage error outside the bounds.
int64_t ParseInteger(const std::string& text, int64_t least, int64_t greatest);

}  // namespace spile
