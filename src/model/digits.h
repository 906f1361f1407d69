#pragma once

#include <array>
#include <cstdint>

#include "base/buffer.h"
#include "model/type.h"

// Eight decimal digits at a time in one word, the first digit in the lowest byte.
namespace spile::digits {

inline constexpr uint64_t kZeros = 0x3030303030303030;

inline constexpr auto kPowers = [] {
  std::array<UInt128, Type::kMaxPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The values of the `count` (1 to 8) characters at `text`, behind leading zeros. Reads 8 bytes.
inline uint64_t Gather(const char* text, size_t count) {
  return (Peek<uint64_t>(text) ^ kZeros) << (64 - 8 * count);
}

// Not zero if any byte of `word` is above 9.
inline uint64_t Strays(uint64_t word) {
  return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

inline uint64_t Value(uint64_t word) {
  word = (word * (10 * 256 + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 * 65'536 + 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * ((uint64_t{10'000} << 32) + 1) >> 32;
}

// The inverse of Value, for a number below 10^8.
inline uint64_t Spread(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

}  // namespace spile::digits
