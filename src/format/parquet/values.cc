#include "format/parquet/values.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cmath>
#include <span>

#include "format/parquet/dictionary.h"

namespace spile {
namespace {

// Parquet keeps 16-byte decimals big-endian, and all else little-endian.
template <typename T>
T Stored(T value) {
  if constexpr (sizeof(T) == 16) {
    return static_cast<T>(UInt128{__builtin_bswap64(value)} << 64 | __builtin_bswap64(value >> 64));
  }
  return value;
}

template <typename T>
class FixedValues final : public ValueEncoder {
 public:
  void Plain(const Vector& vector, int begin, int end, Buffer& out) override {
    AppendPlain(Present(vector, begin, end), out);
  }

  void Index(const Vector& vector, int begin, int end, Array<uint16_t>& indices,
             Buffer& entries) override {
    const std::span<const T> values = Present(vector, begin, end);
    if (values.empty()) return;
    const auto number = [&](const T& value) {
      return dictionary_.Number(
          Peek<Key>(&value), [](uint16_t) { return true; },
          [&] { AppendPlain({&value, 1}, entries); });
    };
    uint16_t* out = indices.Extend(values.size());
    if (std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(T)) == 0) {
      std::fill_n(out, values.size(), number(values[0]));
    } else {
      for (const T& value : values) *out++ = number(value);
    }
  }

  size_t dictionary_size() const override { return dictionary_.size(); }

  std::optional<Extremes> extremes() const override {
    // Readers disagree on where NaN sorts.
    if (!any_ || has_nan_) return std::nullopt;
    const auto bytes = [](T value) {
      value = Stored(value);
      return std::string(reinterpret_cast<const char*>(&value), sizeof(T));
    };
    // The format asks for -0.0 as the least and +0.0 as the greatest zero.
    return Extremes{bytes(least_ == 0 ? -T{0} : least_), bytes(greatest_ == 0 ? T{0} : greatest_)};
  }

 private:
  // The bits of a value, so that -0.0 and each NaN stay themselves.
  struct Key {
    using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    std::array<Word, sizeof(T) / sizeof(Word)> words;

    bool operator==(const Key& other) const {
      return words.front() == other.words.front() && words.back() == other.words.back();
    }
    uint64_t Hash() const {
      uint64_t hash = 0;
      for (const uint64_t word : words) hash = (hash ^ word ^ word >> 32) * kHashFactor;
      return hash;
    }
  };

  std::span<const T> Present(const Vector& vector, int begin, int end) {
    const T* values = vector.values<T>();
    if (!vector.has_nulls()) return {values + begin, values + end};
    T* out = present_.Room(end - begin);
    for (int row = begin; row < end; ++row) {
      *out = values[row];
      out += vector.IsNull(row) ? 0 : 1;
    }
    return {present_.data(), out};
  }

  void AppendPlain(std::span<const T> values, Buffer& out) {
    if (values.empty()) return;
    T least = any_ ? least_ : values[0];
    T greatest = any_ ? greatest_ : values[0];
    bool has_nan = has_nan_;
    char* to = out.Extend(values.size_bytes());
    for (const T value : values) {
      Poke(to, Stored(value));
      to += sizeof(T);
      least = std::min(least, value);
      greatest = std::max(greatest, value);
      if constexpr (std::is_floating_point_v<T>) has_nan |= std::isnan(value);
    }
    least_ = least;
    greatest_ = greatest;
    has_nan_ = has_nan;
    any_ = true;
  }

  Dictionary<Key> dictionary_;
  Array<T> present_;
  T least_{};
  T greatest_{};
  bool any_ = false;
  bool has_nan_ = false;
};

// The first 16 bytes of padded text, with zeros past its end.
std::array<uint64_t, 2> Head(std::string_view text) {
  static constexpr std::array<int64_t, 4> kOnesThenZeros = {-1, -1, 0, 0};
  const char* mask =
      reinterpret_cast<const char*>(kOnesThenZeros.data()) + 16 - std::min<size_t>(text.size(), 16);
  return {Peek<uint64_t>(text.data()) & Peek<uint64_t>(mask),
          Peek<uint64_t>(text.data() + 8) & Peek<uint64_t>(mask + 8)};
}

class ByteValues final : public ValueEncoder {
 public:
  void Plain(const Vector& vector, int begin, int end, Buffer& out) override {
    char* to = out.Room(vector.BytesOf(begin, end).size() + sizeof(uint32_t) * (end - begin));
    ForEachPresent(vector, begin, end, [&](std::string_view value) { to = PutPlain(to, value); });
    out.EndAt(to);
  }

  void Index(const Vector& vector, int begin, int end, Array<uint16_t>& indices,
             Buffer& entries) override {
    uint16_t* out = indices.Room(end - begin);
    if (!vector.has_nulls() && AllEqual(vector, begin, end)) {
      out = std::fill_n(out, end - begin, Number(vector.BytesAt(begin), entries));
    } else {
      // Most of SAP's text fields are blank in most rows.
      int blank = -1;
      ForEachPresent(vector, begin, end, [&](std::string_view value) {
        if (value.empty() && blank < 0) blank = Number(value, entries);
        *out++ = value.empty() ? blank : Number(value, entries);
      });
    }
    indices.EndAt(out);
  }

  size_t dictionary_size() const override { return dictionary_.size(); }

  std::optional<Extremes> extremes() const override {
    if (!extremes_ ||
        std::max(extremes_->least.size(), extremes_->greatest.size()) > kLongestExtreme) {
      return std::nullopt;
    }
    return extremes_;
  }

 private:
  // Up to 15 bytes and their count; for longer text, its hash and a mark.
  struct Key {
    uint64_t low;
    uint64_t high;

    bool operator==(const Key& other) const {
      return ((low ^ other.low) | (high ^ other.high)) == 0;
    }
    uint64_t Hash() const {
      const uint64_t mixed = (low + high * kHashFactor) * kHashFactor;
      return (mixed ^ mixed >> 32) * kHashFactor;
    }
  };

  template <typename Visit>
  static void ForEachPresent(const Vector& vector, int begin, int end, Visit visit) {
    const char* data = vector.values<char>();
    const int32_t* offsets = vector.offsets();
    const bool has_nulls = vector.has_nulls();
    for (int row = begin; row < end; ++row) {
      if (!has_nulls || !vector.IsNull(row)) visit({data + offsets[row], data + offsets[row + 1]});
    }
  }

  static bool AllEqual(const Vector& vector, int begin, int end) {
    const std::string_view all = vector.BytesOf(begin, end);
    const size_t size = vector.BytesAt(begin).size();
    if (all.size() != size * (end - begin) ||
        all.substr(size) != all.substr(0, all.size() - size)) {
      return false;
    }
    const int32_t* offsets = vector.offsets();
    int32_t differences = 0;
    for (int row = begin; row < end; ++row) {
      differences |= (offsets[row + 1] - offsets[row]) ^ static_cast<int32_t>(size);
    }
    return differences == 0;
  }

  [[gnu::always_inline]] uint16_t Number(std::string_view value, Buffer& entries) {
    const auto add = [&] { AddEntry(value, entries); };
    if (value.size() < 16) [[likely]] {
      const auto [low, high] = Head(value);
      return dictionary_.Number(
          {low, high | value.size() << 56}, [](uint16_t) { return true; }, add);
    }
    const auto same = [&](uint16_t index) {
      const char* entry = entries.data() + entry_offsets_[index];
      return value == std::string_view(entry + sizeof(uint32_t), Peek<uint32_t>(entry));
    };
    return dictionary_.Number({XXH3_64bits(value.data(), value.size()), ~uint64_t{0}}, same, add);
  }

  [[gnu::noinline]] void AddEntry(std::string_view value, Buffer& entries) {
    entry_offsets_.push_back(entries.size());
    PutPlain(entries.Extend(sizeof(uint32_t) + value.size()), value);
  }

  char* PutPlain(char* to, std::string_view value) {
    const uint64_t rank = __builtin_bswap64(Head(value)[0]);
    if (rank <= least_rank_ || rank >= greatest_rank_) Compare(value, rank);
    Poke(to, static_cast<uint32_t>(value.size()));
    CopyPadded(to + sizeof(uint32_t), value.data(), value.size());
    return to + sizeof(uint32_t) + value.size();
  }

  void Compare(std::string_view value, uint64_t rank) {
    // Cutting keeps the order, and one byte more than the limit shows that an extreme is too long.
    value = value.substr(0, kLongestExtreme + 1);
    if (!extremes_) extremes_ = {std::string(value), std::string(value)};
    if (value < extremes_->least) extremes_->least = value;
    if (value > extremes_->greatest) extremes_->greatest = value;
    least_rank_ = std::min(least_rank_, rank);
    greatest_rank_ = std::max(greatest_rank_, rank);
  }

  Dictionary<Key> dictionary_;
  std::vector<uint32_t> entry_offsets_;
  std::optional<Extremes> extremes_;
  // The first eight bytes of the extremes as numbers, which rule most values out.
  uint64_t least_rank_ = ~uint64_t{0};
  uint64_t greatest_rank_ = 0;
};

}  // namespace

std::unique_ptr<ValueEncoder> MakeValueEncoder(Type type) {
  if (type.kind == Type::kFloat32) return std::make_unique<FixedValues<float>>();
  if (type.kind == Type::kFloat64) return std::make_unique<FixedValues<double>>();
  switch (type.width()) {
    case 0:
      return std::make_unique<ByteValues>();
    case 4:
      return std::make_unique<FixedValues<int32_t>>();
    case 8:
      return std::make_unique<FixedValues<int64_t>>();
    default:
      return std::make_unique<FixedValues<Int128>>();
  }
}

}  // namespace spile
