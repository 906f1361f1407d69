#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/sink.h"
#include "model/batch.h"
#include "model/file_options.h"

namespace spile {

// One thread's way into a file. It gathers rows, encodes them and adds them to the file in pieces.
class Lane {
 public:
  virtual ~Lane() = default;

  // Takes rows from `begin` up to `end` and returns how many: fewer than offered means that the
  // file is full. An empty file takes one row whatever its size.
  virtual int Write(const Batch& batch, int begin, int end) = 0;
  // Adds what is still gathered to the file.
  virtual void Flush() = 0;
};

// Writes one file. Its lanes may run in different threads, but a file with a size limit has one.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // The lane holds about `memory` bytes, and must not outlive the encoder.
  virtual std::unique_ptr<Lane> OpenLane(int64_t memory) = 0;
  // Completes the file, once every lane is flushed. Without it the bytes are no valid file.
  virtual void Finish() = 0;
};

// What all files of a request have in common. It outlives their encoders.
struct FileSpec {
  Columns columns;
  FileOptions options;
};

// Fills in the format's default compression, and throws a usage error for settings that do not go
// together. The functions below take options that have been through this.
FileOptions CompleteOptions(FileOptions options);

// Such as "csv.gz".
std::string FileExtension(const FileOptions& options);

// `sink` must outlive the encoder.
std::unique_ptr<Encoder> OpenEncoder(const FileSpec& spec, Sink& sink);

}  // namespace spile
