#include "delta/shaper.h"

#include <algorithm>
#include <numeric>

namespace spile {
namespace {

using Role = Column::Role;

void FillWithNulls(Vector& vector, int rows) {
  for (int row = 0; row < rows; ++row) vector.SetNull(row);
}

bool Differ(const Vector& a, const Vector& b, int row) {
  return a.IsNull(row) != b.IsNull(row) || (!a.IsNull(row) && a.RawAt(row) != b.RawAt(row));
}

}  // namespace

Columns Changes::LayoutFor(const Columns& read) {
  Columns layout = {MakeColumn("operation", Type::kText), MakeColumn("time", Type::kTimestampTz),
                    MakeColumn("part", Type::kInt32)};
  layout.insert(layout.end(), read.begin(), read.end());
  layout.insert(layout.end(), read.begin(), read.end());
  return layout;
}

Shaper::Shaper(Shared& shared, BatchSink sink)
    : shared_(shared), sink_(std::move(sink)), out_(shared.layout) {
  for (const Column& column : shared.layout) {
    source_of_.push_back(column.role <= Role::kAfter ? std::ssize(value_at_) : -1);
    if (column.role == Role::kValue || column.role == Role::kAfter) {
      value_at_.push_back(std::ssize(source_of_) - 1);
    }
    has_operation_ |= column.role == Role::kOperation;
  }
}

void Shaper::Rows(Batch& batch, char op) {
  if (batch.rows == 0) return;
  if (value_at_.size() == source_of_.size()) return sink_(batch);
  // The values are lent to the result, not copied.
  const auto swap = [&] {
    for (size_t i = 0; i < value_at_.size(); ++i)
      std::swap(batch.columns[i], out_.columns[value_at_[i]]);
  };
  out_.rows = batch.rows;
  for (size_t i = 0; i < source_of_.size(); ++i) {
    const Role role = shared_.layout[i].role;
    if (role == Role::kValue || role == Role::kAfter) continue;
    out_.columns[i].Reset(batch.rows);
    if (role == Role::kBefore || role == Role::kChangedAt)
      FillWithNulls(out_.columns[i], batch.rows);
  }
  out_.bad_values = std::move(batch.bad_values);
  out_.converted = std::move(batch.converted);
  for (BadValue& bad : out_.bad_values) bad.column = value_at_[bad.column];
  for (Converted& cell : out_.converted) cell.column = value_at_[cell.column];
  swap();
  Emit(std::string(out_.rows, op));
  swap();
}

void Shaper::Forget(std::optional<int64_t> sequence) {
  if (!has_operation_) return;
  out_.Reset(1);
  out_.rows = 1;
  for (size_t i = 0; i < source_of_.size(); ++i) {
    if (source_of_[i] >= 0 || shared_.layout[i].role == Role::kChangedAt)
      out_.columns[i].SetNull(0);
  }
  Emit("T", sequence);
}

void Shaper::AddChanges(const Batch& changes) {
  const std::vector<bool> key_changed = FindKeyChanges(changes);
  std::vector<int> rows;
  std::string ops;
  for (int row = 0; row < changes.rows; ++row) {
    const auto pick = [&](char op) {
      rows.push_back(row);
      ops += op;
    };
    const char op = changes.columns[Changes::kOperation].BytesAt(row).at(0);
    const int32_t part = changes.columns[Changes::kPart].values<int32_t>()[row];
    const bool splits = op == 'U' && key_changed[row];
    if (splits && part != Changes::kAddition) pick('D');
    if (part != Changes::kRemoval && (op != 'T' || has_operation_)) pick(splits ? 'I' : op);
  }
  if (rows.empty()) return;
  out_.Reset(std::ssize(rows));
  out_.rows = std::ssize(rows);
  CopyValues(changes, rows, ops);
  Emit(ops);
}

std::vector<bool> Shaper::FindKeyChanges(const Batch& changes) const {
  const int count = std::ssize(value_at_);
  std::vector<bool> changed(changes.rows, std::ranges::none_of(shared_.layout, &Column::key));
  for (int i = 0; i < count; ++i) {
    if (!shared_.layout[value_at_[i]].key) continue;
    const Vector& before = changes.columns[Changes::kImages + i];
    const Vector& after = changes.columns[Changes::kImages + count + i];
    for (int row = 0; row < changes.rows; ++row)
      changed[row] = changed[row] || Differ(before, after, row);
  }
  return changed;
}

int Shaper::FieldFor(int column, char op) const {
  const Role role = shared_.layout[column].role;
  if (role == Role::kChangedAt) return Changes::kTime;
  if (op == 'T' || (op == 'I' && role == Role::kBefore) || (op == 'D' && role == Role::kAfter))
    return -1;
  const bool before = role == Role::kBefore || op == 'D';
  return Changes::kImages + (before ? 0 : std::ssize(value_at_)) + source_of_[column];
}

void Shaper::CopyValues(const Batch& changes, const std::vector<int>& rows, std::string_view ops) {
  for (int i = 0; i < std::ssize(source_of_); ++i) {
    if (source_of_[i] < 0 && shared_.layout[i].role != Role::kChangedAt) continue;
    for (int row = 0; row < out_.rows; ++row) {
      const int field = FieldFor(i, ops[row]);
      field < 0 ? out_.columns[i].SetNull(row)
                : out_.columns[i].Copy(row, changes.columns[field], rows[row]);
    }
  }
  // What is said of a cell follows it, and is dropped with an image that is not delivered.
  const auto follow = [&](const auto& cells, auto& followed) {
    for (auto cell : cells) {
      const int field = cell.column;
      if (field < Changes::kImages) continue;
      const int value = value_at_[(field - Changes::kImages) % std::ssize(value_at_)];
      const auto [first, last] = std::ranges::equal_range(rows, cell.row);
      for (cell.row = first - rows.begin(); cell.row < last - rows.begin(); ++cell.row) {
        // A before image stands just before its after image.
        for (cell.column = std::max(value - 1, 0); cell.column <= value; ++cell.column) {
          if (FieldFor(cell.column, ops[cell.row]) == field) followed.push_back(cell);
        }
      }
    }
  };
  std::vector<BadValue> bad_values = changes.bad_values;
  for (BadValue& bad : bad_values)
    bad.in_before_image = bad.column < Changes::kImages + std::ssize(value_at_);
  follow(bad_values, out_.bad_values);
  follow(changes.converted, out_.converted);
}

void Shaper::Emit(std::string_view ops, std::optional<int64_t> sequence) {
  const int rows = out_.rows;
  const int64_t first = sequence ? *sequence : shared_.next_sequence.fetch_add(rows);
  for (size_t i = 0; i < source_of_.size(); ++i) {
    Vector& out = out_.columns[i];
    const Role role = shared_.layout[i].role;
    if (role == Role::kRequest) {
      std::fill_n(out.values<int64_t>(), rows, shared_.request);
    } else if (role == Role::kSequence) {
      std::iota(out.values<int64_t>(), out.values<int64_t>() + rows, first);
    } else if (role == Role::kOperation) {
      out.data().Append(ops);
      std::iota(out.offsets(), out.offsets() + rows + 1, 0);
    }
  }
  sink_(out_);
}

}  // namespace spile
