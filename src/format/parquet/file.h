#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/encoder.h"
#include "format/parquet/chunk.h"

namespace spile {

// The frame of a Parquet file, all of it libparquet's: schema, page headers, codecs and footer.
class ParquetFile {
 public:
  ParquetFile(const FileSpec& spec, Sink& sink);
  ~ParquetFile();

  // A page compressor for one thread.
  std::function<std::string(std::string_view)> MakeCompressor() const;

  // Takes a chunk for each column. Threads may call it together.
  void AddRowGroup(const std::vector<Chunk>& chunks);
  void Finish();

  // The file is no larger than this if it is finished now.
  int64_t MostBytes() const;
  // A row group adds no more than this to the footer.
  int64_t MostFooterForRowGroup() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace spile
