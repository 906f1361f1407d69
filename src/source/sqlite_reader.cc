#include "source/sqlite_reader.h"

#include <simdutf.h>
#include <sqlite3.h>

#include <cmath>

#include "model/parse.h"
#include "model/print.h"

namespace spile {
namespace {

std::string_view TextOf(sqlite3_value* value, size_t size) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  if (text == nullptr) throw std::bad_alloc();
  return {text, size};
}

std::string_view TextOf(sqlite3_value* value) { return TextOf(value, sqlite3_value_bytes(value)); }

std::string_view BlobOf(sqlite3_value* value) {
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return {bytes, static_cast<size_t>(sqlite3_value_bytes(value))};
}

// SQLite's own text of a real can lose digits.
std::string ExactText(sqlite3_value* value, int storage) {
  if (storage != SQLITE_FLOAT) return std::string(TextOf(value));
  std::string text = print::ToString(print::Float<double>{}, sqlite3_value_double(value));
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

// Fills one column. Any value can be of any storage class, so each is looked at: the classes that
// the type expects take a short way, and all others go through their exact text.
class ColumnFiller {
 public:
  ColumnFiller(const Column& column, int index, Batch& batch)
      : column_(column),
        index_(index),
        batch_(batch),
        vector_(batch.columns[index]),
        kind_(column.type.kind),
        unit_(static_cast<double>(digits::kPowers[column.type.scale])),
        // Below 10^15, no two decimals of one scale have the same nearest double.
        limit_(column.type.width() == 8
                   ? static_cast<double>(digits::kPowers[std::min(column.type.precision, 15)])
                   : 0) {}

  // Returns the bytes that the value adds beyond a fixed width.
  size_t Add(sqlite3_value* value, int row) {
    const int storage = sqlite3_value_type(value);
    if (storage == SQLITE_TEXT && kind_ == Type::kText) {
      const size_t size = sqlite3_value_bytes(value);
      vector_.AppendBytes(row, size == 0 ? "" : TextOf(value, size));
      return size;
    }
    if (storage == SQLITE_NULL) {
      vector_.SetNull(row);
      return 0;
    }
    return AddExpected(value, storage, row) ? 0 : AddOther(value, storage, row);
  }

  // Checks the text of the first `rows` rows, which is cheaper for all at once.
  void Finish(int rows) {
    if (kind_ != Type::kText) return;
    const std::string_view all = vector_.BytesOf(0, rows);
    if (simdutf::validate_ascii(all.data(), all.size())) return;
    const bool valid_together = IsUtf8(all);
    for (int row = 0; row < rows; ++row) {
      const std::string_view text = vector_.BytesAt(row);
      const bool starts_inside_character = !text.empty() && (text[0] & 0xC0) == 0x80;
      if (!valid_together || starts_inside_character) return ReportInvalidText(rows);
    }
  }

 private:
  bool AddExpected(sqlite3_value* value, int storage, int row) {
    if (storage == SQLITE_INTEGER && kind_ == Type::kInt64) {
      vector_.values<int64_t>()[row] = sqlite3_value_int64(value);
      return true;
    }
    if (storage == SQLITE_FLOAT && kind_ == Type::kFloat64) {
      vector_.values<double>()[row] = sqlite3_value_double(value);
      return true;
    }
    if (storage == SQLITE_INTEGER && kind_ == Type::kBool) {
      const int64_t number = sqlite3_value_int64(value);
      vector_.values<int32_t>()[row] = static_cast<int32_t>(number);
      return number == 0 || number == 1;
    }
    if ((storage == SQLITE_INTEGER || storage == SQLITE_FLOAT) && kind_ == Type::kDecimal) {
      const double number = sqlite3_value_double(value);
      if (!(std::abs(number * unit_) + 0.5 < limit_)) return false;
      const auto unscaled = static_cast<int64_t>(number * unit_ + std::copysign(0.5, number));
      vector_.values<int64_t>()[row] = unscaled;
      return static_cast<double>(unscaled) / unit_ == number;
    }
    if (storage == SQLITE_TEXT && kind_ == Type::kDate) {
      const std::string_view text = TextOf(value);
      return parse::Date{}(text.data(), text.size(), vector_.values<int32_t>()[row]);
    }
    if (storage == SQLITE_TEXT && (kind_ == Type::kTimestamp || kind_ == Type::kTimestampTz)) {
      const std::string_view text = TextOf(value);
      const parse::Timestamp parser{kind_ == Type::kTimestampTz};
      return parser(text.data(), text.size(), vector_.values<int64_t>()[row]);
    }
    return false;
  }

  [[gnu::noinline]] size_t AddOther(sqlite3_value* value, int storage, int row) {
    const bool blob = storage == SQLITE_BLOB;
    const std::string number = blob || storage == SQLITE_TEXT ? "" : ExactText(value, storage);
    std::string_view text = number;
    if (number.empty()) text = blob ? BlobOf(value) : TextOf(value);

    if (kind_ == Type::kBytes || (kind_ == Type::kText && !blob)) {
      vector_.AppendBytes(row, text);
    } else if (kind_ == Type::kText && column_.chosen) {
      vector_.AppendBytes(row, print::HexString(text));
      batch_.converted.push_back({row, index_});
    } else if (blob || !parse::Into(Strictly(), text, vector_, row)) {
      batch_.bad_values.push_back(Misfit(
          column_, index_, row, blob ? "x'" + print::HexString(text) + "'" : std::string(text)));
      vector_.SetNull(row);
    }
    return text.size();
  }

  // The column as one whose values arrive as text, which a float must give back digit for digit.
  Column Strictly() const { return {.native = {Type::kText}, .type = column_.type}; }

  void ReportInvalidText(int rows) {
    for (int row = 0; row < rows; ++row) {
      const std::string_view text = vector_.BytesAt(row);
      if (IsUtf8(text)) continue;
      batch_.bad_values.push_back(
          {.row = row, .column = index_, .text = std::string(text), .reason = "is not UTF-8 text"});
      vector_.MarkNull(row);
    }
  }

  const Column& column_;
  const int index_;
  Batch& batch_;
  Vector& vector_;
  const Type::Kind kind_;
  const double unit_;
  const double limit_;
};

// Gathers the values of a query into batches.
class BatchFiller {
 public:
  BatchFiller(const Columns& columns, size_t values_in_row, const BatchSink& sink)
      : sink_(sink),
        values_in_row_(values_in_row),
        capacity_(std::clamp<int>(32'768 / columns.size(), 64, 4096)),
        batch_(columns),
        row_ids_(values_in_row > columns.size() ? capacity_ : 0) {
    fillers_.reserve(columns.size());
    for (int i = 0; i < std::ssize(columns); ++i) fillers_.emplace_back(columns[i], i, batch_);
    batch_.Reset(capacity_);
  }

  void Add(std::span<sqlite3_value*> values) {
    constexpr size_t kBatchBytes = 128 * kKiB;
    const int row = batch_.rows;
    ColumnFiller* filler = fillers_.data() + taken_;
    taken_ += values.size();
    if (taken_ > fillers_.size()) {
      row_ids_[row] = sqlite3_value_int64(values.back());
      values = values.first(values.size() - 1);
    }
    size_t bytes = bytes_;
    for (sqlite3_value* value : values) bytes += filler++->Add(value, row);
    bytes_ = bytes;
    if (taken_ < values_in_row_) return;
    taken_ = 0;
    if (++batch_.rows == capacity_ || bytes_ >= kBatchBytes) Flush();
  }

  void Flush() {
    if (batch_.rows == 0) return;
    for (ColumnFiller& filler : fillers_) filler.Finish(batch_.rows);
    for (BadValue& bad : batch_.bad_values) {
      if (!row_ids_.empty()) bad.address = "rowid " + std::to_string(row_ids_[bad.row]);
    }
    sink_(batch_);
    batch_.Reset(capacity_);
    bytes_ = 0;
  }

 private:
  const BatchSink& sink_;
  const size_t values_in_row_;
  const int capacity_;
  Batch batch_;
  std::vector<int64_t> row_ids_;
  std::vector<ColumnFiller> fillers_;
  size_t taken_ = 0;  // Of the current row's values.
  size_t bytes_ = 0;
};

class SqliteReader final : public Reader {
 public:
  explicit SqliteReader(std::shared_ptr<SqliteConnection> connection)
      : connection_(std::move(connection)) {}

  void Read(const Range& range, const Columns& columns, const BatchSink& sink) override {
    BatchFiller filler(columns, connection_->CountColumns(range), sink);
    connection_->Stream(range, [&](std::span<sqlite3_value*> values) { filler.Add(values); });
    filler.Flush();
  }

 private:
  const std::shared_ptr<SqliteConnection> connection_;
};

}  // namespace

std::unique_ptr<Reader> MakeSqliteReader(std::shared_ptr<SqliteConnection> connection) {
  return std::make_unique<SqliteReader>(std::move(connection));
}

}  // namespace spile
