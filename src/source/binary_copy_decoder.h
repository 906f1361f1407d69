#pragma once

#include "base/buffer.h"
#include "model/batch.h"

namespace spile {

// Decodes the binary format of one PostgreSQL COPY, a column at a time.
class BinaryCopyDecoder {
 public:
  // Whether it can decode `columns`, and the server sends them sooner in binary than as text.
  static bool Suits(const Columns& columns);

  // `columns` must outlive the decoder.
  explicit BinaryCopyDecoder(const Columns& columns) : columns_(columns) {}

  // Fills `batch` from the next part of the stream, which ends between rows.
  void Decode(const Buffer& bytes, Batch& batch);

 private:
  int FindFields(std::string_view bytes);

  const Columns& columns_;
  bool past_header_ = false;
  Array<const char*> fields_;  // Row by row; each at its length.
};

}  // namespace spile
