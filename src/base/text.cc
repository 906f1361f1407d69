#include "base/text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <charconv>
#include <random>

namespace spile {

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string Enclose(std::string_view text, char mark) {
  std::string enclosed(1, mark);
  for (const char c : text) enclosed.append(c == mark ? 2 : 1, c);
  return enclosed + mark;
}

std::optional<int64_t> ToInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

bool IsUtf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

std::string Printable(std::string_view text) {
  const bool utf8 = IsUtf8(text);
  std::string shown;
  for (const unsigned char c : text) {
    if ((c < ' ' && c != '\n') || c == 0x7F || (c > 0x7F && !utf8)) {
      shown += fmt::format("\\x{:02x}", c);
    } else {
      shown += static_cast<char>(c);
    }
  }
  return shown;
}

std::string Excerpt(std::string_view value) {
  constexpr size_t kMost = 60;
  if (value.size() <= kMost) return "'" + Printable(value) + "'";
  return "'" + Printable(value.substr(0, simdutf::trim_partial_utf8(value.data(), kMost))) + "...'";
}

std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string RandomId(int digits) {
  std::random_device random;
  std::string id;
  while (std::ssize(id) < digits) id += fmt::format("{:08x}", random());
  id.resize(digits);
  return id;
}

}  // namespace spile
