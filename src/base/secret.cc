#include "base/secret.h"

#include <algorithm>

#include "base/text.h"

namespace spile {
namespace {

// A password can hold any character, so this hides too much rather than guess where one ends.
std::string HideInLine(const std::string& line) {
  constexpr size_t kNone = std::string::npos;
  const std::string lower = ToLower(line);
  size_t parameter = kNone;
  for (const std::string_view key : {"password=", "pwd=", "sig=", "secret=", "token="}) {
    const size_t found = lower.find(key);
    if (found != kNone) parameter = std::min(parameter, found + key.size());
  }
  const size_t scheme = line.find(":/");
  const size_t colon = scheme == kNone ? kNone : line.find(':', scheme + 1);
  const size_t at = line.rfind('@');
  const size_t user_info = at != kNone && colon < at ? colon + 1 : kNone;

  if (parameter != kNone) return line.substr(0, std::min(parameter, user_info)) + "***";
  if (user_info != kNone) return line.substr(0, user_info) + "***" + line.substr(at);
  return line;
}

}  // namespace

std::string HideCredentials(std::string_view message) {
  std::vector<std::string> lines = Split(message, '\n');
  for (std::string& line : lines) line = HideInLine(line);
  return Join(lines, "\n");
}

}  // namespace spile
