#pragma once

#include <string>

#include "config/config.h"
#include "config/yaml.h"

namespace spile {

// One entry of `connections:`. Relative paths are taken from the folder `base`.
NamedConnection ReadConnection(const Yaml& name, const Yaml& node, const std::string& base);

}  // namespace spile
