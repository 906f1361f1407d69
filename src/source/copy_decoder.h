#pragma once

#include "base/buffer.h"
#include "model/batch.h"
#include "source/delimiters.h"

namespace spile {

// Decodes the text format of PostgreSQL's COPY, a column at a time.
class CopyDecoder {
 public:
  // `columns` must outlive the decoder.
  explicit CopyDecoder(const Columns& columns);

  // Fills `batch` from `text`, which holds whole lines.
  void Decode(const Buffer& text, Batch& batch);

 private:
  const Columns& columns_;
  const FindDelimiters find_delimiters_;
  Array<uint32_t> starts_;  // Of every field, row by row, and then the end of the text.
};

}  // namespace spile
