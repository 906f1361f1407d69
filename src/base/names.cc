#include "base/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace spile {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

size_t FindName(std::string_view wanted, const std::vector<std::string>& names,
                std::string_view noun) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) {
    return exact - names.begin();
  }
  const std::string lower = ToLower(wanted);
  std::vector<std::string> alike;
  size_t index = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (ToLower(names[i]) != lower) continue;
    alike.push_back(names[i]);
    index = i;
  }
  if (alike.size() == 1) return index;
  if (alike.empty()) {
    throw Error::Usage(fmt::format("there is no {} '{}'", noun, wanted), Suggest(wanted, names));
  }
  throw Error::Usage(fmt::format("the {} '{}' is ambiguous", noun, wanted),
                     "write one of these exactly: " + Join(alike, ", "));
}

std::string Suggest(std::string_view wrong, const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 20;
  constexpr size_t kLongestCompared = 200;
  const std::string lower = ToLower(wrong.substr(0, kLongestCompared));
  size_t best = std::max<size_t>(2, lower.size() / 3) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& name : names) {
    const size_t distance = EditDistance(lower, ToLower(name));
    if (distance < best && distance < lower.size()) {
      best = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return "did you mean '" + *nearest + "'?";
  if (names.empty() || names.size() > kMostListed) return {};
  return "the choices are: " + Join(names, ", ");
}

}  // namespace spile
