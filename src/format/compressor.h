#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

#include "base/buffer.h"
#include "base/sink.h"
#include "model/file_options.h"

namespace spile {

// Compresses a whole file as one stream: one gzip member or one Zstandard frame, because some
// readers stop after the first and report success.
class Compressor {
 public:
  explicit Compressor(Sink& sink) : sink_(sink) {}
  virtual ~Compressor() = default;

  // Adds a piece, whole and at once. Threads may call it together, each with its own `scratch`.
  virtual void Write(std::string_view piece, Buffer& scratch) = 0;
  virtual void Finish() {}

  // The most that can still be written with the finished file sure to stay within `limit`.
  virtual int64_t Room(int64_t limit) const;
  int64_t stored() const { return stored_; }

 protected:
  // The caller holds `mutex_`.
  void Store(std::string_view bytes) {
    sink_.Write(bytes);
    stored_ += std::ssize(bytes);
  }

  std::mutex mutex_;

 private:
  Sink& sink_;
  std::atomic<int64_t> stored_ = 0;
};

std::unique_ptr<Compressor> OpenCompressor(const FileOptions& options, Sink& sink);

}  // namespace spile
