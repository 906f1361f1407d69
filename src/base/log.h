#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Everything that spile writes to the terminal. Any thread may call these.
namespace spile::log {

// To stderr, with credentials hidden and control characters made harmless.
void Note(std::string_view message);
void Warn(std::string_view message);
void Fail(const Error& error);

// A line of a command's result, to stdout.
void Result(std::string_view line);

// Replaces the lines that stay at the foot of the terminal, below all other output.
void SetFooter(std::vector<std::string> lines);

}  // namespace spile::log
