#include "model/batch.h"

#include "base/units.h"

namespace spile {

void Vector::Reset(int rows) {
  constexpr size_t kMostKept = 512 * kKiB;
  has_nulls_ = false;
  validity_.Resize(rows / 8 + 1);
  std::memset(validity_.data(), 0xFF, validity_.size());
  data_.ClearAndTrim(kMostKept);
  data_.Resize(static_cast<size_t>(rows) * type_.width());
  if (type_.width() == 0) {
    offsets_.Resize(rows + 1);
    offsets_[0] = 0;
  }
}

void Vector::SetNull(int row) {
  MarkNull(row);
  if (const size_t width = type_.width(); width != 0) {
    std::memset(&data_[row * width], 0, width);
  } else {
    offsets_[row + 1] = offsets_[row];
  }
}

void Vector::Keep(std::span<const int> rows) {
  Vector kept(type_);
  kept.Reset(static_cast<int>(rows.size()));
  const size_t width = type_.width();
  int to = 0;
  for (const int from : rows) {
    kept.MarkNull(to, IsNull(from));
    if (width == 0) {
      kept.AppendBytes(to, BytesAt(from));
    } else {
      std::memcpy(&kept.data_[to * width], &data_[from * width], width);
    }
    ++to;
  }
  *this = std::move(kept);
}

Batch::Batch(const Columns& layout) {
  columns.reserve(layout.size());
  for (const Column& column : layout) columns.emplace_back(column.type);
}

void Batch::Reset(int capacity) {
  for (Vector& column : columns) column.Reset(capacity);
  rows = 0;
  bad_values.clear();
  converted.clear();
}

void Batch::Keep(std::span<const int> kept) {
  for (Vector& column : columns) column.Keep(kept);
  rows = static_cast<int>(kept.size());
}

}  // namespace spile
