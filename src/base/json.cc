#include "base/json.h"

#include <nlohmann/json.hpp>

namespace spile {

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spile
