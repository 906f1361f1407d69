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

void Vector::Copy(int row, const Vector& from, int from_row) {
  const std::string_view bytes = from.RawAt(from_row);
  if (from.IsNull(from_row)) {
    SetNull(row);
  } else if (type_.width() == 0) {
    AppendBytes(row, bytes);
  } else {
    CopyShort(&data_[row * bytes.size()], bytes.data(), bytes.size());
  }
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

void Batch::SortBadValues() { std::ranges::stable_sort(bad_values, {}, &BadValue::row); }

std::span<const BadValue> Batch::BadValuesOf(int row) const {
  return std::ranges::equal_range(bad_values, row, {}, &BadValue::row);
}

void Batch::Keep(std::span<const int> kept) {
  if (std::ssize(kept) == rows) return;
  rows = static_cast<int>(kept.size());
  for (Vector& column : columns) {
    Vector shorter(column.type());
    shorter.Reset(rows);
    for (int row = 0; row < rows; ++row) shorter.Copy(row, column, kept[row]);
    column = std::move(shorter);
  }
  const auto follow = [&](auto& cells) {
    std::erase_if(cells,
                  [&](const auto& cell) { return !std::ranges::binary_search(kept, cell.row); });
    for (auto& cell : cells) cell.row = std::ranges::lower_bound(kept, cell.row) - kept.begin();
  };
  follow(bad_values);
  follow(converted);
}

}  // namespace spile
