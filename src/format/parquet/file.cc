#include "format/parquet/file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <atomic>
#include <mutex>

#include "base/error.h"

namespace spile {
namespace {

using parquet::LogicalType;
using Physical = parquet::Type;

// The Thrift of a column chunk's and a row group's metadata, with every number at its longest and
// without the column's name and extremes.
constexpr int64_t kMostChunkMetadata = 112;
constexpr int64_t kMostRowGroupMetadata = 48;

parquet::schema::NodePtr MakeNode(const Column& column) {
  const auto node = [&](std::shared_ptr<const LogicalType> logical, Physical::type physical,
                        int length = -1) {
    return parquet::schema::PrimitiveNode::Make(column.name, parquet::Repetition::OPTIONAL,
                                                std::move(logical), physical, length);
  };
  const Type type = column.type;
  switch (type.kind) {
    case Type::kBool:
      return node(LogicalType::None(), Physical::BOOLEAN);
    case Type::kInt16:
      return node(LogicalType::Int(16, true), Physical::INT32);
    case Type::kInt32:
      return node(LogicalType::None(), Physical::INT32);
    case Type::kInt64:
      return node(LogicalType::None(), Physical::INT64);
    case Type::kFloat32:
      return node(LogicalType::None(), Physical::FLOAT);
    case Type::kFloat64:
      return node(LogicalType::None(), Physical::DOUBLE);
    case Type::kDecimal: {
      const auto decimal = LogicalType::Decimal(type.precision, type.scale);
      return type.width() == 8 ? node(decimal, Physical::INT64)
                               : node(decimal, Physical::FIXED_LEN_BYTE_ARRAY, type.width());
    }
    case Type::kDate:
      return node(LogicalType::Date(), Physical::INT32);
    case Type::kTime:
      return node(LogicalType::Time(false, LogicalType::TimeUnit::MICROS), Physical::INT64);
    case Type::kTimestamp:
    case Type::kTimestampTz:
      return node(
          LogicalType::Timestamp(type.kind == Type::kTimestampTz, LogicalType::TimeUnit::MICROS),
          Physical::INT64);
    case Type::kText:
      return node(LogicalType::String(), Physical::BYTE_ARRAY);
    default:
      return node(LogicalType::None(), Physical::BYTE_ARRAY);
  }
}

template <typename T>
T ValueOf(arrow::Result<T> result) {
  if (!result.ok()) throw Error::Failed("cannot write Parquet: " + result.status().ToString());
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::Buffer> Borrow(std::string_view bytes) {
  return std::make_shared<arrow::Buffer>(bytes);
}

// The sink's errors pass through libparquet as the exceptions that they are.
class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(Sink& sink) : sink_(sink) {}

  arrow::Status Write(const void* data, int64_t size) override {
    Add({static_cast<const char*>(data), static_cast<size_t>(size)});
    return arrow::Status::OK();
  }
  using OutputStream::Write;
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void Add(std::string_view bytes) {
    sink_.Write(bytes);
    position_ += std::ssize(bytes);
  }
  int64_t position() const { return position_; }

 private:
  Sink& sink_;
  int64_t position_ = 0;
};

}  // namespace

class ParquetFile::Impl {
 public:
  Impl(const FileSpec& spec, Sink& sink)
      : codec(ValueOf(arrow::util::Codec::GetCompressionType(
            spec.options.compression == "none" ? "uncompressed" : spec.options.compression))),
        codec_options(
            spec.options.compression_level.value_or(arrow::util::kUseDefaultCompressionLevel)),
        stream(std::make_shared<SinkStream>(sink)) {
    parquet::schema::NodeVector nodes;
    for (const Column& column : spec.columns) {
      nodes.push_back(MakeNode(column));
      const size_t extreme = column.type.width() == 0 ? kLongestExtreme : column.type.width();
      most_group_footer += kMostChunkMetadata + column.name.size() + 2 * extreme;
    }
    schema.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
    const auto properties = parquet::WriterProperties::Builder().compression(codec)->build();
    metadata = parquet::FileMetaDataBuilder::Make(&schema, properties);
    // The count of rows and the list of row groups grow a little; the length and magic follow.
    constexpr int64_t kGrowthAndTrailer = 32;
    most_footer =
        kGrowthAndTrailer +
        std::ssize(
            parquet::FileMetaDataBuilder::Make(&schema, properties)->Finish()->SerializeToString());
    stream->Add("PAR1");
    most_bytes = stream->position() + most_footer;
  }

  // Returns the chunk's size before compression.
  int64_t WriteChunk(const Chunk& chunk, parquet::ColumnChunkMetaDataBuilder& builder) {
    using parquet::Encoding;
    const auto writer =
        parquet::PageWriter::Open(stream, codec, &builder, -1, -1, arrow::default_memory_pool(),
                                  false, nullptr, nullptr, false, nullptr, nullptr, codec_options);
    int64_t size = 0;
    if (chunk.dictionary_size != 0) {
      size += writer->WriteDictionaryPage(
          {Borrow(chunk.dictionary.view()), chunk.dictionary_size, Encoding::PLAIN});
    }
    bool has_plain = false;
    for (const Page& page : chunk.pages) {
      has_plain |= !page.indexed;
      size += writer->WriteDataPage(parquet::DataPageV1(
          Borrow(page.stored), page.rows, page.indexed ? Encoding::RLE_DICTIONARY : Encoding::PLAIN,
          Encoding::RLE, Encoding::RLE, page.raw_size));
    }
    parquet::EncodedStatistics statistics;
    statistics.set_null_count(chunk.nulls);
    if (chunk.extremes) {
      statistics.set_min(chunk.extremes->least).set_max(chunk.extremes->greatest);
    }
    builder.SetStatistics(statistics);
    writer->Close(chunk.dictionary_size != 0, chunk.dictionary_size != 0 && has_plain);
    arrow::io::MockOutputStream counter;
    builder.WriteTo(&counter);
    most_footer += counter.GetExtentBytesWritten();
    return size;
  }

  const arrow::Compression::type codec;
  const arrow::util::CodecOptions codec_options;
  const std::shared_ptr<SinkStream> stream;
  parquet::SchemaDescriptor schema;
  std::unique_ptr<parquet::FileMetaDataBuilder> metadata;
  std::mutex mutex;
  int64_t most_group_footer = kMostRowGroupMetadata;
  int64_t most_footer = 0;
  std::atomic<int64_t> most_bytes = 0;
};

ParquetFile::ParquetFile(const FileSpec& spec, Sink& sink)
    : impl_(std::make_unique<Impl>(spec, sink)) {}
ParquetFile::~ParquetFile() = default;

std::function<std::string(std::string_view)> ParquetFile::MakeCompressor() const {
  const std::shared_ptr<arrow::util::Codec> codec =
      ValueOf(arrow::util::Codec::Create(impl_->codec, impl_->codec_options));
  if (!codec) return [](std::string_view raw) { return std::string(raw); };
  return [codec, scratch = std::make_shared<Array<uint8_t>>()](std::string_view raw) {
    const auto* in = reinterpret_cast<const uint8_t*>(raw.data());
    const int64_t most = codec->MaxCompressedLen(std::ssize(raw), in);
    scratch->ClearAndTrim(4 * kMiB);
    uint8_t* out = scratch->Room(most);
    scratch->Resize(ValueOf(codec->Compress(std::ssize(raw), in, most, out)));
    return std::string(scratch->view());
  };
}

void ParquetFile::AddRowGroup(const std::vector<Chunk>& chunks) {
  const std::scoped_lock lock(impl_->mutex);
  parquet::RowGroupMetaDataBuilder* group = impl_->metadata->AppendRowGroup();
  int64_t size = 0;
  for (const Chunk& chunk : chunks) size += impl_->WriteChunk(chunk, *group->NextColumnChunk());
  group->set_num_rows(chunks.front().rows);
  group->Finish(size);
  impl_->most_footer += kMostRowGroupMetadata;
  impl_->most_bytes = impl_->stream->position() + impl_->most_footer;
}

void ParquetFile::Finish() {
  parquet::WriteFileMetaData(*impl_->metadata->Finish(), impl_->stream.get());
}

int64_t ParquetFile::MostBytes() const { return impl_->most_bytes; }
int64_t ParquetFile::MostFooterForRowGroup() const { return impl_->most_group_footer; }

}  // namespace spile
