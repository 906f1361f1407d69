#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace spile {

// Appends `values` at `width` bits each (1 to 16), lowest bit first, filled up to a whole group of
// eight. The values lie in a padded array.
void PackBits(std::span<const uint16_t> values, int width, Buffer& out);

// Appends them in Parquet's hybrid of runs and packed bits.
void EncodeRuns(std::span<const uint16_t> values, int width, Buffer& out);

// Appends one run of that encoding.
void AppendRun(uint16_t value, size_t count, int width, Buffer& out);

// No more than this comes out of any of them.
inline size_t MostEncoded(size_t count, int width) { return (count / 8 + 1) * (width + 1) + 8; }

}  // namespace spile
