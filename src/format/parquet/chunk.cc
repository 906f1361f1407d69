#include "format/parquet/chunk.h"

#include <bit>

#include "base/units.h"
#include "format/parquet/rle.h"

namespace spile {
namespace {

constexpr int kPageRows = 32'768;
constexpr size_t kMostEntries = 32'768;
// After this many values, a dictionary that holds nearly all of them is given up.
constexpr int64_t kTrialValues = 8192;
// A column that failed the trial gets another only every few chunks.
constexpr int kChunksBetweenTrials = 8;

constexpr int64_t kMostPageHeader = 32;
// Snappy's documented worst case, which is above gzip's and Zstandard's.
int64_t MostCompressed(int64_t size) { return size + size / 6 + 32; }

}  // namespace

ChunkEncoder::ChunkEncoder(Type type, PageMaker& maker) : type_(type), maker_(maker) { Finish(); }

void ChunkEncoder::Add(const Vector& vector, int begin, int end) {
  AddLevels(vector, begin, end);
  if (!values_) {
    for (int row = begin; row < end; ++row) {
      if (!vector.IsNull(row)) indices_.Push(vector.values<int32_t>()[row]);
    }
  } else if (indexing_) {
    values_->Index(vector, begin, end, indices_, chunk_.dictionary);
    ReviewDictionary();
  } else {
    values_->Plain(vector, begin, end, plain_);
  }
  const size_t held = plain_.size() + levels_.view().size() + indices_.view().size();
  if (rows_ >= kPageRows || held >= maker_.page_size) CutPage();
}

void ChunkEncoder::AddLevels(const Vector& vector, int begin, int end) {
  if (vector.has_nulls() || !levels_.empty()) {
    if (levels_.empty()) std::fill_n(levels_.Extend(rows_), rows_, 1);
    uint16_t* level = levels_.Extend(end - begin);
    int present = 0;
    for (int row = begin; row < end; ++row) present += * level++ = vector.IsNull(row) ? 0 : 1;
    chunk_.nulls += end - begin - present;
  }
  rows_ += end - begin;
  chunk_.rows += end - begin;
}

void ChunkEncoder::ReviewDictionary() {
  const auto entries = static_cast<int64_t>(values_->dictionary_size());
  const int64_t values = chunk_.rows - chunk_.nulls;
  const bool too_large =
      std::cmp_greater(entries, kMostEntries) || chunk_.dictionary.size() > 2 * maker_.page_size;
  const bool useless = (values >= kTrialValues || too_large) && entries > values * 9 / 10;
  if (!too_large && !useless) return;
  CutPage();
  indexing_ = false;
  if (useless) chunks_to_stay_plain_ = kChunksBetweenTrials;
}

void ChunkEncoder::CutPage() {
  if (rows_ == 0) return;
  Buffer& body = maker_.body;
  body.Resize(sizeof(uint32_t));
  if (levels_.empty()) {
    AppendRun(1, rows_, 1, body);
  } else {
    EncodeRuns({levels_.data(), levels_.size()}, 1, body);
  }
  Poke(body.data(), static_cast<uint32_t>(body.size() - sizeof(uint32_t)));

  // A page of NULLs alone needs no dictionary, and the chunk may never get one.
  const bool indexed = indexing_ && values_->dictionary_size() != 0;
  if (!values_) {
    PackBits({indices_.data(), indices_.size()}, 1, body);
  } else if (indexed) {
    const int width = std::max<int>(1, std::bit_width(values_->dictionary_size() - 1));
    body.Push(static_cast<char>(width));
    EncodeRuns({indices_.data(), indices_.size()}, width, body);
  } else {
    body.Append(plain_.view());
  }
  plain_.ClearAndTrim(4 * maker_.page_size);
  chunk_.pages.push_back({maker_.compress(body.view()), std::ssize(body), rows_, indexed});
  stored_bytes_ += kMostPageHeader + std::ssize(chunk_.pages.back().stored);
  body.ClearAndTrim(4 * kMiB);
  levels_.Clear();
  indices_.Clear();
  rows_ = 0;
}

Chunk ChunkEncoder::Finish() {
  CutPage();
  if (values_) {
    chunk_.dictionary_size = static_cast<int>(values_->dictionary_size());
    chunk_.extremes = values_->extremes();
  }
  if (type_.kind != Type::kBool) values_ = MakeValueEncoder(type_);
  indexing_ = values_ && chunks_to_stay_plain_ == 0;
  if (chunks_to_stay_plain_ > 0) --chunks_to_stay_plain_;
  stored_bytes_ = 0;
  return std::exchange(chunk_, {});
}

int64_t ChunkEncoder::MostBytes() const {
  // There is always room for an open page and a dictionary page, so that the rows that open them
  // add no more than their own bytes.
  const size_t open_page =
      sizeof(uint32_t) + MostEncoded(rows_, 1) + plain_.size() + MostEncoded(indices_.size(), 16);
  return stored_bytes_ + 2 * kMostPageHeader + MostCompressed(open_page) +
         MostCompressed(std::ssize(chunk_.dictionary));
}

int64_t ChunkEncoder::MostBytesFor(const Vector& vector, int begin, int end) {
  constexpr int64_t kLevelAndIndex = 3;
  const int width = vector.type().width();
  const int64_t values = width != 0 ? int64_t{width} * (end - begin)
                                    : std::ssize(vector.BytesOf(begin, end)) + 4 * (end - begin);
  // MostBytes already has the constant part.
  return MostCompressed(values + kLevelAndIndex * (end - begin)) - MostCompressed(0) + 1;
}

}  // namespace spile
