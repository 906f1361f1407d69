#include "format/text_encoder.h"

#include "format/compressor.h"

namespace spile {
namespace {

// Few enough rows that their text stays in the cache while every column is added to it.
constexpr int kRowsAtOnce = 128;
// Compressing pieces of this size apart costs about 1% against one stream.
constexpr size_t kPieceSize = 256 * kKiB;
// A file is full when less than this share of its limit is left. Compressed files near the limit
// in ever smaller pieces, which would otherwise go on until one row no longer fits.
constexpr int64_t kFullDivisor = 50;

class TextLane final : public Lane {
 public:
  TextLane(Compressor& file, int64_t limit, std::unique_ptr<LineFormatter> formatter)
      : file_(file), limit_(limit), formatter_(std::move(formatter)) {}

  int Write(const Batch& batch, int begin, int end) override {
    int row = begin;
    while (row < end) {
      int64_t room = file_.Room(limit_);
      for (const auto line : formatter_->Format(batch, row, std::min(end, row + kRowsAtOnce))) {
        if (std::ssize(piece_) + std::ssize(line) > room && has_rows_) [[unlikely]] {
          Flush();
          room = file_.Room(limit_);
          if (std::ssize(line) > room || room < limit_ / kFullDivisor) return row - begin;
        }
        piece_.Append(line);
        has_rows_ = true;
        ++row;
      }
      if (piece_.size() >= kPieceSize) Flush();
    }
    return row - begin;
  }

  void Flush() override {
    if (!piece_.empty()) file_.Write(piece_.view(), scratch_);
    piece_.ClearAndTrim(8 * kPieceSize);
    scratch_.ClearAndTrim(8 * kPieceSize);
  }

 private:
  Compressor& file_;
  const int64_t limit_;
  const std::unique_ptr<LineFormatter> formatter_;
  Buffer piece_;
  Buffer scratch_;
  bool has_rows_ = false;
};

class TextEncoder final : public Encoder {
 public:
  TextEncoder(const FileOptions& options, Sink& sink, std::string_view header,
              std::function<std::unique_ptr<LineFormatter>()> make_formatter)
      : file_(OpenCompressor(options, sink)),
        limit_(options.max_file_size),
        make_formatter_(std::move(make_formatter)) {
    Buffer scratch;
    if (!header.empty()) file_->Write(header, scratch);
  }

  std::unique_ptr<Lane> OpenLane(int64_t /*memory*/) override {
    return std::make_unique<TextLane>(*file_, limit_, make_formatter_());
  }
  void Finish() override { file_->Finish(); }

 private:
  const std::unique_ptr<Compressor> file_;
  const int64_t limit_;
  const std::function<std::unique_ptr<LineFormatter>()> make_formatter_;
};

}  // namespace

std::unique_ptr<Encoder> OpenTextEncoder(
    const FileOptions& options, Sink& sink, std::string_view header,
    std::function<std::unique_ptr<LineFormatter>()> make_formatter) {
  return std::make_unique<TextEncoder>(options, sink, header, std::move(make_formatter));
}

}  // namespace spile
