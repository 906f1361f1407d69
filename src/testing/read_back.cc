#include "testing/read_back.h"

#define ZLIB_CONST
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>

namespace spile {
namespace {

void Require(bool condition, const char* otherwise) {
  if (!condition) throw Error::Failed(otherwise);
}

std::string Decompress(const std::string& file, const std::string& compression) {
  if (compression == "none") return file;
  Buffer text;
  constexpr size_t kMost = 64 * kMiB;
  char* out = text.Room(kMost);
  if (compression == "zstd") {
    Require(ZSTD_findFrameCompressedSize(file.data(), file.size()) == file.size(), "not one frame");
    const size_t size = ZSTD_decompress(out, kMost, file.data(), file.size());
    Require(ZSTD_isError(size) == 0, "a damaged frame");
    return {out, size};
  }
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(file.data()),
                  .avail_in = static_cast<uInt>(file.size()),
                  .next_out = reinterpret_cast<Bytef*>(out),
                  .avail_out = kMost};
  inflateInit2(&stream, 16 + MAX_WBITS);
  const int result = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  Require(result == Z_STREAM_END && stream.avail_in == 0, "not one whole gzip member");
  return {out, stream.total_out};
}

// Moves `at`, in text that ends with a zero byte, past one field.
std::string TakeField(const char*& at, const char* end, char delimiter) {
  const char* start = at;
  if (*at != '"') {
    for (; at < end && *at != delimiter && *at != '\n'; ++at) {
      Require(*at != '"' && *at != '\r', "a field lacks its quotes");
    }
    return at == start ? "NULL" : "[" + std::string(start, at) + "]";
  }
  std::string field = "[";
  for (++at; at < end; ++at) {
    if (*at == '"') {
      ++at;
      if (*at != '"') break;
    }
    field += *at;
  }
  return field + "]";
}

// What orders a stored value.
template <typename T>
T Comparable(T value) {
  return value;
}
std::string_view Comparable(parquet::ByteArray value) {
  return {reinterpret_cast<const char*>(value.ptr), value.len};
}
Int128 Comparable(parquet::FixedLenByteArray value) {
  UInt128 number = 0;
  for (size_t i = 0; i < sizeof number; ++i) number = number << 8 | value.ptr[i];
  return static_cast<Int128>(number);
}

template <typename Physical>
void ReadChunk(parquet::RowGroupReader& group, int index, Vector& vector) {
  const auto column = group.Column(index);
  auto& reader = dynamic_cast<parquet::TypedColumnReader<Physical>&>(*column);
  const auto statistics = std::static_pointer_cast<parquet::TypedStatistics<Physical>>(
      group.metadata()->ColumnChunk(index)->statistics());
  int64_t nulls = 0;
  for (int row = 0; row < group.metadata()->num_rows(); ++row) {
    int16_t level = 0;
    int64_t present = 0;
    typename Physical::c_type stored{};
    Require(reader.ReadBatch(1, &level, nullptr, &stored, &present) == 1, "a chunk is too short");
    if (present == 0) {
      vector.SetNull(row);
      ++nulls;
      continue;
    }
    auto value = Comparable(stored);
    Require(!statistics->HasMinMax() ||
                (value >= Comparable(statistics->min()) && value <= Comparable(statistics->max())),
            "a value lies outside the statistics");
    using Value = decltype(value);
    if constexpr (std::is_same_v<Value, std::string_view>) {
      vector.AppendBytes(row, value);
    } else {
      vector.values<std::conditional_t<std::is_same_v<Value, bool>, int32_t, Value>>()[row] = value;
    }
  }
  Require(!reader.HasNext(), "a chunk is too long");
  Require(statistics->null_count() == nulls, "the count of NULLs is wrong");
}

auto ChunkReader(Type type) {
  if (type.kind == Type::kBool) return ReadChunk<parquet::BooleanType>;
  if (type.kind == Type::kFloat32) return ReadChunk<parquet::FloatType>;
  if (type.kind == Type::kFloat64) return ReadChunk<parquet::DoubleType>;
  if (type.width() == 0) return ReadChunk<parquet::ByteArrayType>;
  if (type.width() == 4) return ReadChunk<parquet::Int32Type>;
  return type.width() == 8 ? ReadChunk<parquet::Int64Type> : ReadChunk<parquet::FLBAType>;
}

}  // namespace

Rows ReadCsv(const std::string& file, const FileSpec& spec) {
  const std::string text = Decompress(file, spec.options.compression);
  const char* end = text.data() + text.size();
  Rows rows;
  for (const char* at = text.data(); at < end;) {
    std::string& row = rows.emplace_back();
    for (size_t left = spec.columns.size(); left > 0; --left) {
      row += TakeField(at, end, spec.options.delimiter);
      Require(at < end && *at == (left == 1 ? '\n' : spec.options.delimiter), "a ragged line");
      ++at;
    }
  }
  if (!spec.options.header) return rows;
  std::string header;
  for (const Column& column : spec.columns) header += "[" + column.name + "]";
  Require(!rows.empty() && rows[0] == header, "the header is wrong");
  rows.erase(rows.begin());
  return rows;
}

Rows ReadParquet(const std::string& file, const FileSpec& spec) {
  const auto reader = parquet::ParquetFileReader::Open(
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(file)));
  Rows rows;
  Batch batch(spec.columns);
  for (int number = 0; number < reader->metadata()->num_row_groups(); ++number) {
    const auto group = reader->RowGroup(number);
    batch.Reset(group->metadata()->num_rows());
    batch.rows = group->metadata()->num_rows();
    for (int i = 0; i < std::ssize(spec.columns); ++i) {
      Require(reader->metadata()->schema()->Column(i)->name() == spec.columns[i].name, "misnamed");
      ChunkReader(spec.columns[i].type)(*group, i, batch.columns[i]);
    }
    AppendRows(batch, rows);
  }
  Require(reader->metadata()->num_rows() == std::ssize(rows), "the count of rows is wrong");
  return rows;
}

}  // namespace spile
