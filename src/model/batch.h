#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "model/table.h"

namespace spile {

// One column of a batch, in Arrow's memory layout: a validity bitmap, values and, for text and
// bytes, 32-bit offsets. The buffers are padded and reused. What a NULL holds is undefined.
class Vector {
 public:
  explicit Vector(Type type) : type_(type) {}

  // Forgets the content and makes room for `rows` values, all valid.
  void Reset(int rows);

  Type type() const { return type_; }
  bool has_nulls() const { return has_nulls_; }
  bool IsNull(int row) const { return (validity_[row / 8] >> (row % 8) & 1) == 0; }
  // Clears the validity bit alone.
  void MarkNull(int row, bool null = true) {
    validity_[row / 8] &= ~(static_cast<unsigned>(null) << (row % 8));
    has_nulls_ |= null;
  }
  // Appends or sets a NULL.
  void SetNull(int row);

  template <typename T>
  T* values() {
    return reinterpret_cast<T*>(data_.data());
  }
  template <typename T>
  const T* values() const {
    return reinterpret_cast<const T*>(data_.data());
  }

  // For text and bytes, which are appended in the order of the rows.
  Buffer& data() { return data_; }
  int32_t* offsets() { return offsets_.data(); }
  const int32_t* offsets() const { return offsets_.data(); }
  void AppendBytes(int row, std::string_view bytes) {
    data_.Append(bytes);
    offsets_[row + 1] = static_cast<int32_t>(data_.size());
  }

  // The bytes of a text or bytes value.
  std::string_view BytesAt(int row) const { return BytesOf(row, row + 1); }
  std::string_view BytesOf(int begin, int end) const {
    return {data_.data() + offsets_[begin], data_.data() + offsets_[end]};
  }

  // Appends or sets `row` from a row of `from`, which has the same type.
  void Copy(int row, const Vector& from, int from_row);
  // The bytes of a value of any type, as it is held.
  std::string_view RawAt(int row) const {
    const size_t width = type_.width();
    return width == 0 ? BytesAt(row) : std::string_view(data_.data() + row * width, width);
  }

 private:
  Type type_;
  bool has_nulls_ = false;
  Array<uint8_t> validity_;
  Array<int32_t> offsets_;
  Buffer data_;
};

// A value that its column's type cannot hold. The cell is NULL until a policy has dealt with it.
struct BadValue {
  int row = 0;
  int column = 0;
  std::string text;     // The value as the source has it.
  std::string reason;   // Completes "the value ...".
  std::string address;  // The row's place in the source, if the source can tell.
  bool in_before_image = false;
};

// A cell whose value changed its form because the user chose its column's type.
struct Converted {
  int row = 0;
  int column = 0;
};

// About 128 KB of rows, or one larger row, by column. Whoever fills it reuses it for the next rows.
struct Batch {
  explicit Batch(const Columns& layout);

  // Empties the batch and makes room for `capacity` rows.
  void Reset(int capacity);
  // Drops every row but `kept`, which ascend, and the bad values of those rows.
  void Keep(std::span<const int> kept);

  void SortBadValues();
  // Once they are sorted.
  std::span<const BadValue> BadValuesOf(int row) const;

  std::vector<Vector> columns;
  int rows = 0;
  std::vector<BadValue> bad_values;
  std::vector<Converted> converted;
};

}  // namespace spile
