#include "base/json.h"

#include <nlohmann/json.hpp>

namespace spile {

std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spile
