#include "format/parquet/encoder.h"

#include <algorithm>

#include "format/parquet/chunk.h"
#include "format/parquet/file.h"

namespace spile {
namespace {

constexpr int64_t kRowGroupRows = 1 << 20;
// A file is full when less than this share of its limit is left: a row group that small would be
// mostly metadata.
constexpr int64_t kFullDivisor = 10;

// Gathers a row group. Rows are taken only while the worst case of their encoding still fits, so
// nothing has to be taken back; each row group that is written frees what its worst case held.
class ParquetLane final : public Lane {
 public:
  ParquetLane(const FileSpec& spec, ParquetFile& file, int64_t memory)
      : file_(file), limit_(spec.options.max_file_size), memory_(memory) {
    maker_.compress = file.MakeCompressor();
    // Every column holds an open page, a dictionary of twice that size and the table over it.
    maker_.page_size =
        std::clamp<int64_t>(memory_ / 2 / std::ssize(spec.columns), 8 * kKiB, 256 * kKiB);
    columns_.reserve(spec.columns.size());
    for (const Column& column : spec.columns) columns_.emplace_back(column.type, maker_);
  }

  int Write(const Batch& batch, int begin, int end) override {
    int row = begin;
    while (row < end) {
      const int count = MakeRoom(batch, row, std::min(end - row, ChunkEncoder::kMostAtOnce));
      if (count == 0) break;
      for (size_t i = 0; i < columns_.size(); ++i)
        columns_[i].Add(batch.columns[i], row, row + count);
      row += count;
      rows_ += count;
      has_rows_ = true;
      if (rows_ >= kRowGroupRows || MostBytes() >= memory_) Flush();
    }
    return row - begin;
  }

  void Flush() override {
    if (rows_ == 0) return;
    std::vector<Chunk> chunks;
    chunks.reserve(columns_.size());
    for (ChunkEncoder& column : columns_) chunks.push_back(column.Finish());
    file_.AddRowGroup(chunks);
    rows_ = 0;
  }

 private:
  int64_t MostBytes() const {
    int64_t bytes = file_.MostFooterForRowGroup();
    for (const ChunkEncoder& column : columns_) bytes += column.MostBytes();
    return bytes;
  }

  int64_t Room() const { return limit_ - file_.MostBytes() - MostBytes(); }

  // How many of the `count` rows from `begin` are sure to fit.
  int Fit(const Batch& batch, int begin, int count) const {
    for (const int64_t room = Room(); count > 0; count /= 2) {
      int64_t bytes = 0;
      for (const Vector& column : batch.columns) {
        bytes += ChunkEncoder::MostBytesFor(column, begin, begin + count);
      }
      if (bytes <= room) break;
    }
    return count;
  }

  // As Fit, but turns worst cases into real sizes until a row fits or the file is full.
  int MakeRoom(const Batch& batch, int begin, int count) {
    if (const int fit = Fit(batch, begin, count); fit > 0) return fit;
    if (!has_rows_) return 1;
    for (ChunkEncoder& column : columns_) column.CutPage();
    if (Room() > limit_ / kFullDivisor) {
      if (const int fit = Fit(batch, begin, count); fit > 0) return fit;
    }
    Flush();
    return limit_ - file_.MostBytes() > limit_ / kFullDivisor ? Fit(batch, begin, count) : 0;
  }

  ParquetFile& file_;
  const int64_t limit_;
  const int64_t memory_;
  PageMaker maker_;
  std::vector<ChunkEncoder> columns_;
  int64_t rows_ = 0;  // In the open row group.
  bool has_rows_ = false;
};

class ParquetEncoder final : public Encoder {
 public:
  ParquetEncoder(const FileSpec& spec, Sink& sink) : spec_(spec), file_(spec, sink) {}

  std::unique_ptr<Lane> OpenLane(int64_t memory) override {
    return std::make_unique<ParquetLane>(spec_, file_, memory);
  }
  void Finish() override { file_.Finish(); }

 private:
  const FileSpec& spec_;
  ParquetFile file_;
};

}  // namespace

std::unique_ptr<Encoder> OpenParquetEncoder(const FileSpec& spec, Sink& sink) {
  return std::make_unique<ParquetEncoder>(spec, sink);
}

}  // namespace spile
