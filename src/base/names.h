#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spile {

// The index of `wanted` in `names`: the exact match, else the only match in any letter case.
// Otherwise throws a usage error that calls the thing a `noun` and suggests the nearest name.
size_t FindName(std::string_view wanted, const std::vector<std::string>& names,
                std::string_view noun);

// A hint for a name that is not among `names`: the nearest one, or else the choices if they are
// few.
std::string Suggest(std::string_view wrong, const std::vector<std::string>& names);

}  // namespace spile
