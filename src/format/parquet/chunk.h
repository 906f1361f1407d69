#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/parquet/values.h"
#include "model/batch.h"

namespace spile {

// The body of a data page of version 1.
struct Page {
  std::string stored;  // Compressed.
  int64_t raw_size = 0;
  int rows = 0;
  bool indexed = false;  // Whether it holds indices into the dictionary, or else PLAIN values.
};

// One column of one row group, ready for the file.
struct Chunk {
  std::vector<Page> pages;
  Buffer dictionary;  // PLAIN, not compressed.
  int dictionary_size = 0;
  int64_t rows = 0;
  int64_t nulls = 0;
  std::optional<Extremes> extremes;
};

// What the columns of a lane share to make pages.
struct PageMaker {
  std::function<std::string(std::string_view)> compress;
  size_t page_size = 0;
  Buffer body;
};

// Encodes one column, chunk after chunk: through a dictionary while that pays, then plainly.
class ChunkEncoder {
 public:
  // The most rows that one call of Add may bring.
  static constexpr int kMostAtOnce = 4096;

  ChunkEncoder(Type type, PageMaker& maker);

  void Add(const Vector& vector, int begin, int end);
  // Ends the open page, which makes MostBytes exact for its rows.
  void CutPage();
  Chunk Finish();

  // No more than this goes into the file if the chunk is finished now.
  int64_t MostBytes() const;
  // With these rows added, no more than this and the earlier MostBytes goes into the file.
  static int64_t MostBytesFor(const Vector& vector, int begin, int end);

 private:
  void AddLevels(const Vector& vector, int begin, int end);
  void ReviewDictionary();

  const Type type_;
  PageMaker& maker_;
  std::unique_ptr<ValueEncoder> values_;  // Null for booleans.
  Chunk chunk_;
  int64_t stored_bytes_ = 0;
  bool indexing_ = false;
  int chunks_to_stay_plain_ = 0;

  // The open page.
  int rows_ = 0;
  Array<uint16_t> levels_;   // 1 for a value, 0 for NULL. Empty until there is a NULL.
  Array<uint16_t> indices_;  // Or the booleans.
  Buffer plain_;
};

}  // namespace spile
