#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "model/batch.h"

namespace spile {

// The least and greatest value of a column chunk, as Parquet's statistics hold them.
struct Extremes {
  std::string least;
  std::string greatest;
};

// Longer text goes without statistics: a bound that was cut would have to be marked as inexact,
// and older readers ignore the mark.
inline constexpr size_t kLongestExtreme = 64;

// The part of encoding a column chunk that depends on its type. The NULLs among the rows from
// `begin` up to `end` are skipped.
class ValueEncoder {
 public:
  virtual ~ValueEncoder() = default;

  // Appends the values in the PLAIN encoding.
  virtual void Plain(const Vector& vector, int begin, int end, Buffer& out) = 0;
  // Appends their indices in the dictionary, and each new one to `entries` in the PLAIN encoding.
  virtual void Index(const Vector& vector, int begin, int end, Array<uint16_t>& indices,
                     Buffer& entries) = 0;
  virtual size_t dictionary_size() const = 0;

  // Of all values so far. Nothing if there are none, or if a reader could be misled.
  virtual std::optional<Extremes> extremes() const = 0;
};

// For any type but boolean.
std::unique_ptr<ValueEncoder> MakeValueEncoder(Type type);

}  // namespace spile
