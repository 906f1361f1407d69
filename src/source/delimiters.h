#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"

namespace spile {

// Appends the position after each tab and line feed in `text` to `starts`.
using FindDelimiters = void (*)(const Buffer& text, Array<uint32_t>& starts);

// Those that this processor can run, the fastest first.
std::vector<FindDelimiters> DelimiterFinders();

}  // namespace spile
