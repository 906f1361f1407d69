#include "delta/column/window.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace spile {
namespace {

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Integers and decimals of any size and scale hash by their value.
Hash HashNumber(const Vector& vector, int row, uint64_t seed) {
  const int width = vector.type().width();
  Int128 value = width == 4   ? vector.values<int32_t>()[row]
                 : width == 8 ? vector.values<int64_t>()[row]
                              : vector.values<Int128>()[row];
  int scale = vector.type().scale;
  const auto strip_zeros = [&](auto number) {
    for (; scale > 0 && number % 10 == 0; --scale) number /= 10;
    return number;
  };
  value = width == 16 ? strip_zeros(value) : strip_zeros(static_cast<int64_t>(value));
  return Hash::Of(BytesOf(value), seed + scale);
}

// The sum of the cells' hashes, each seeded by its column's name, does not depend on their order.
void AddTo(Hash& sum, Hash cell) {
  sum.low += cell.low;
  sum.high += cell.high;
}

template <typename HashCell>
void AddColumn(const Vector& vector, std::vector<Hash>& hashes, HashCell hash_cell) {
  for (int row = 0; row < std::ssize(hashes); ++row) {
    if (!vector.IsNull(row)) AddTo(hashes[row], hash_cell(row));
  }
}

}  // namespace

Hash Hash::Of(std::string_view bytes, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.low64, hash.high64};
}

std::vector<Hash> HashRows(const Batch& batch, const Columns& columns,
                           std::span<const int> left_out) {
  std::vector<Hash> hashes(batch.rows);
  const auto seed_of = [&](size_t column) { return Hash::Of(columns[column].name).low; };
  const auto counts = [&](int column) { return std::ranges::count(left_out, column) == 0; };
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (!counts(i)) continue;
    const Vector& vector = batch.columns[i];
    const Type::Kind kind = vector.type().kind;
    const uint64_t seed = seed_of(i);
    if (kind == Type::kDecimal || (kind >= Type::kInt16 && kind <= Type::kInt64)) {
      AddColumn(vector, hashes, [&](int row) { return HashNumber(vector, row, seed); });
    } else if (kind == Type::kFloat32) {
      AddColumn(vector, hashes, [&](int row) {
        return Hash::Of(BytesOf(double{vector.values<float>()[row]}), seed);
      });
    } else {
      AddColumn(vector, hashes, [&](int row) { return Hash::Of(vector.RawAt(row), seed); });
    }
  }
  for (const BadValue& bad : batch.bad_values) {
    if (counts(bad.column)) AddTo(hashes[bad.row], Hash::Of(bad.text, ~seed_of(bad.column)));
  }
  return hashes;
}

Window::Window(std::span<const Hash> delivered, std::vector<int> added, int64_t most_rows)
    : delivered_(delivered),
      added_(std::move(added)),
      most_rows_(most_rows),
      met_(delivered.size()) {}

void Window::Filter(Batch& batch, const Columns& columns, bool stays) {
  if (!stays && delivered_.empty()) return;
  std::vector<Hash> hashes = HashRows(batch, columns);
  if (stays) {
    const std::scoped_lock lock(mutex_);
    if (std::ssize(next_) + batch.rows > most_rows_) {
      ThrowWindowFull(most_rows_, "those whose delta column is recent, in the future or not set");
    }
    next_.Append(hashes.data(), hashes.size());
  }
  if (!added_.empty()) hashes = HashRows(batch, columns, added_);
  std::vector<int> fresh;
  for (int row = 0; row < batch.rows; ++row) {
    const auto equal = std::ranges::equal_range(delivered_, hashes[row]);
    if (equal.empty() || met_[equal.begin() - delivered_.begin()]++ >= equal.size()) {
      fresh.push_back(row);
    }
  }
  batch.Keep(fresh);
}

Array<Hash> Window::Finish() {
  std::sort(next_.data(), next_.data() + next_.size());
  return std::move(next_);
}

Array<Hash> Window::Met() const {
  Array<Hash> met;
  for (size_t i = 0, first = 0; i < delivered_.size(); ++i) {
    if (delivered_[i] != delivered_[first]) first = i;
    if (i - first < met_[first]) met.Push(delivered_[i]);
  }
  return met;
}

void ThrowWindowFull(int64_t most, std::string_view things) {
  throw Error::Failed(
      "the delta would have to remember more than " + Count(most, "row") + ": " +
          std::string(things),
      "nothing is lost: run again with more --memory (55MB for each million rows). To keep the "
      "window small, run more often, shorten `lookback`, name a second column for rows in which "
      "the first is not set, or use a trigger delta");
}

}  // namespace spile
