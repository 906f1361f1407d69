#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spile {

// Folds ASCII letters only, as SQL does with identifiers.
std::string ToLower(std::string_view text);
std::string_view Trim(std::string_view text);
std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

// `text` between two `mark`s, with each one inside doubled.
std::string Enclose(std::string_view text, char mark);

// A whole decimal number with nothing around it.
std::optional<int64_t> ToInteger(std::string_view text);

bool IsUtf8(std::string_view text);

// Valid UTF-8 with no control character but the line feed: the rest is written as `\xNN`.
std::string Printable(std::string_view text);

// The start of a value from a table, quoted and printable, for a message.
std::string Excerpt(std::string_view value);

// "1 row", "1,234 rows".
std::string Count(int64_t count, std::string_view noun);

// `digits` random hexadecimal digits.
std::string RandomId(int digits);

}  // namespace spile
