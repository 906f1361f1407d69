#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace spile {

// Keeps attributes in the order in which they were set.
using Json = nlohmann::ordered_json;

// Indented, or on one line for -1, with a final line feed. Bytes that are not UTF-8, as a path can
// hold, become U+FFFD.
std::string Dump(const Json& json, int indent = 2);

}  // namespace spile
