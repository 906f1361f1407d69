#include "source/binary_copy_decoder.h"

#include <bit>
#include <limits>
#include <optional>

#include "base/error.h"
#include "model/print.h"
#include "source/postgres_types.h"
#include "source/source.h"

namespace spile {
namespace {

constexpr int32_t kDaysTo2000 = 10'957;

int16_t Big16(const char* at) { return __builtin_bswap16(Peek<uint16_t>(at)); }
int32_t Big32(const char* at) { return __builtin_bswap32(Peek<uint32_t>(at)); }
int64_t Big64(const char* at) { return __builtin_bswap64(Peek<uint64_t>(at)); }

// Nanoseconds that the server saves on a value by sending it in binary, measured on version 18.
// Nothing for a type that is not decoded here.
std::optional<int> Saving(const Column& column) {
  constexpr int kPlainValue = -15;
  switch (column.source_type_id) {
    case pg::kTimestampTz:
      return 110;
    case pg::kTimestamp:
    case pg::kFloat4:
    case pg::kFloat8:
    case pg::kBytea:
      return 70;
    case pg::kDate:
    case pg::kTime:
      return 25;
    case pg::kNumeric:
      // With whole groups of four digits, a longer one could overflow on the way.
      if (column.type.kind != Type::kDecimal || column.type.precision > 34) return std::nullopt;
      return kPlainValue;
    case pg::kBool:
    case pg::kInt2:
    case pg::kInt4:
    case pg::kInt8:
    case pg::kText:
    case pg::kChar:
    case pg::kVarchar:
      return kPlainValue;
    default:
      return std::nullopt;
  }
}

// A numeric is a count of base-10000 digits, the weight of the first, a sign, a scale, the digits.
template <typename T>
bool ReadNumeric(const char* at, Type type, T& value) {
  const int count = Big16(at);
  const int weight = Big16(at + 2);
  const int16_t sign = Big16(at + 4);
  constexpr int16_t kNegative = 0x4000;
  const int zeros = 4 * (weight - count + 1) + type.scale;
  value = 0;
  if (sign != 0 && sign != kNegative) return false;
  if (count == 0) return true;
  if (zeros < -3 || 4 * (weight + 1) + type.scale > type.precision + 3) return false;
  UInt128 magnitude = 0;
  for (int i = 0; i + 1 < count; ++i) magnitude = magnitude * 10'000 + Big16(at + 8 + 2 * i);
  const uint32_t last = Big16(at + 6 + 2 * count);
  const auto unit = static_cast<uint32_t>(digits::kPowers[std::max(-zeros, 0)]);
  magnitude = (magnitude * (10'000 / unit) + last / unit) * digits::kPowers[std::max(zeros, 0)];
  value = sign == 0 ? static_cast<T>(magnitude) : -static_cast<T>(magnitude);
  return last % unit == 0 && magnitude < digits::kPowers[type.precision];
}

// The two extremes of the integer are the infinities.
template <typename T>
bool ShiftEpoch(T since_2000, T shift, T& value) {
  value = static_cast<T>(static_cast<std::make_unsigned_t<T>>(since_2000) + shift);
  return since_2000 != std::numeric_limits<T>::min() &&
         since_2000 < std::numeric_limits<T>::max() - shift;
}

std::string TextOfMisfit(Type type, const char* at) {
  if (type.kind == Type::kDecimal) return "NaN";
  if (type.kind == Type::kTime) return "24:00:00";
  if (at[0] == '\x80') return "-infinity";
  const int64_t micros = Big64(at);
  if (type.kind == Type::kDate || micros == std::numeric_limits<int64_t>::max()) return "infinity";
  return print::ToString(print::Date{}, micros / kDay + kDaysTo2000).substr(1) + " " +
         print::ToString(print::Time{}, micros % kDay) +
         (type.kind == Type::kTimestamp ? "" : "+00");
}

class ColumnDecoder {
 public:
  ColumnDecoder(const char* const* fields, const Columns& columns, int index, Batch& batch)
      : fields_(fields + index),
        stride_(columns.size()),
        column_(columns[index]),
        index_(index),
        batch_(batch),
        vector_(batch.columns[index]) {}

  void Decode() {
    const Type type = column_.type;
    const auto numeric = [=](const char* at, auto& value) { return ReadNumeric(at, type, value); };
    switch (type.kind) {
      case Type::kBool:
        return Plain<int32_t>([](const char* at) { return *at != 0 ? 1 : 0; });
      case Type::kInt16:
        return Plain<int32_t>(Big16);
      case Type::kInt32:
        return Plain<int32_t>(Big32);
      case Type::kInt64:
        return Plain<int64_t>(Big64);
      case Type::kFloat32:
        return Plain<float>([](const char* at) { return std::bit_cast<float>(Big32(at)); });
      case Type::kFloat64:
        return Plain<double>([](const char* at) { return std::bit_cast<double>(Big64(at)); });
      case Type::kDecimal:
        return type.width() == 8 ? Checked<int64_t>(numeric) : Checked<Int128>(numeric);
      case Type::kDate:
        return Checked<int32_t>([](const char* at, int32_t& value) {
          return ShiftEpoch(Big32(at), kDaysTo2000, value);
        });
      case Type::kTime:
        return Checked<int64_t>(
            [](const char* at, int64_t& value) { return (value = Big64(at)) < kDay; });
      case Type::kTimestamp:
      case Type::kTimestampTz:
        return Checked<int64_t>([](const char* at, int64_t& value) {
          return ShiftEpoch(Big64(at), kDaysTo2000 * kDay, value);
        });
      default:
        return Bytes();
    }
  }

 private:
  template <typename T, typename Read>
  void Plain(Read read) {
    Checked<T>([=](const char* at, T& value) {
      value = read(at);
      return true;
    });
  }

  template <typename T, typename Read>
  void Checked(Read read) {
    T* values = vector_.values<T>();
    for (int row = 0; row < batch_.rows; ++row) {
      const char* field = fields_[row * stride_];
      if (Big32(field) < 0) {
        vector_.MarkNull(row);
        values[row] = 0;
      } else if (!read(field + 4, values[row])) [[unlikely]] {
        batch_.bad_values.push_back(
            Misfit(column_, index_, row, TextOfMisfit(column_.type, field + 4)));
        vector_.SetNull(row);
      }
    }
  }

  void Bytes() {
    int32_t* offsets = vector_.offsets();
    for (int row = 0; row < batch_.rows; ++row) {
      offsets[row + 1] = offsets[row] + std::max(Big32(fields_[row * stride_]), 0);
    }
    char* data = vector_.data().Extend(offsets[batch_.rows]);
    for (int row = 0; row < batch_.rows; ++row) {
      const char* field = fields_[row * stride_];
      vector_.MarkNull(row, Big32(field) < 0);
      CopyPadded(data + offsets[row], field + 4, offsets[row + 1] - offsets[row]);
    }
  }

  const char* const* fields_;
  const size_t stride_;
  const Column& column_;
  const int index_;
  Batch& batch_;
  Vector& vector_;
};

Error Malformed() { return Error::Failed("the server sent a malformed row"); }

}  // namespace

bool BinaryCopyDecoder::Suits(const Columns& columns) {
  int total = 0;
  for (const Column& column : columns) {
    const std::optional<int> saving = Saving(column);
    if (!saving || column.type != column.native) return false;
    total += *saving;
  }
  return total > 0;
}

void BinaryCopyDecoder::Decode(const Buffer& bytes, Batch& batch) {
  std::string_view rest = bytes.view();
  if (!std::exchange(past_header_, true)) {
    // The signature, no flags and no extension.
    constexpr std::string_view kHeader("PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0", 19);
    if (!rest.starts_with(kHeader)) throw Malformed();
    rest.remove_prefix(kHeader.size());
  }
  const int rows = FindFields(rest);
  batch.Reset(rows);
  batch.rows = rows;
  for (int i = 0; rows != 0 && i < std::ssize(columns_); ++i) {
    ColumnDecoder(fields_.data(), columns_, i, batch).Decode();
  }
}

int BinaryCopyDecoder::FindFields(std::string_view bytes) {
  fields_.Clear();
  const size_t count = columns_.size();
  size_t at = 0;
  int rows = 0;
  for (; at < bytes.size() && bytes.substr(at) != "\xFF\xFF"; ++rows) {
    if (std::cmp_not_equal(Big16(bytes.data() + at), count)) throw Malformed();
    at += 2;
    const char** field = fields_.Extend(count);
    for (size_t i = 0; i < count; ++i) {
      field[i] = bytes.data() + at;
      at += 4 + static_cast<size_t>(std::max(Big32(field[i]), 0));
      if (at > bytes.size()) throw Malformed();
    }
  }
  return rows;
}

}  // namespace spile
