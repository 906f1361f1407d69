#include "format/compressor.h"

#define ZLIB_CONST
#include <isa-l/igzip_lib.h>
#include <zlib.h>
#include <zstd.h>

#include <array>

#include "base/checksum.h"
#include "base/error.h"

namespace spile {
namespace {

// Above the worst growth of deflate and of Zstandard, with their flush markers and trailers.
constexpr int64_t kGrowthDivisor = 128;
constexpr int64_t kGrowthBytes = 64;

size_t MostCompressed(size_t size) { return size + size / kGrowthDivisor + kGrowthBytes; }

class Plain final : public Compressor {
 public:
  using Compressor::Compressor;

  void Write(std::string_view piece, Buffer& /*scratch*/) override {
    const std::scoped_lock lock(mutex_);
    Store(piece);
  }
  int64_t Room(int64_t limit) const override { return limit - stored(); }
};

// Both deflaters append blocks that refer to nothing earlier and end on a byte, so pieces that
// were compressed apart join into one stream.
void DeflateQuickly(std::string_view raw, Buffer& out) {
  struct State {
    isal_zstream stream;
    std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
  };
  thread_local auto state = std::make_unique<State>();
  isal_zstream& stream = state->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = state->tables.data();
  stream.level_buf_size = state->tables.size();
  stream.flush = FULL_FLUSH;
  stream.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(raw.data()));
  stream.avail_in = raw.size();
  stream.avail_out = MostCompressed(raw.size());
  stream.next_out = reinterpret_cast<uint8_t*>(out.Room(stream.avail_out));
  if (isal_deflate_stateless(&stream) != COMP_OK) throw Error::Failed("gzip compression failed");
  out.EndAt(reinterpret_cast<char*>(stream.next_out));
}

void DeflateAtLevel(std::string_view raw, int level, Buffer& out) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const uint8_t*>(raw.data());
  stream.avail_in = raw.size();
  stream.avail_out = MostCompressed(raw.size());
  stream.next_out = reinterpret_cast<uint8_t*>(out.Room(stream.avail_out));
  constexpr int kMemoryLevel = 8;
  const bool done = deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, kMemoryLevel,
                                 Z_DEFAULT_STRATEGY) == Z_OK &&
                    deflate(&stream, Z_FULL_FLUSH) == Z_OK && stream.avail_out != 0;
  deflateEnd(&stream);
  if (!done) throw Error::Failed("gzip compression failed");
  out.EndAt(reinterpret_cast<char*>(stream.next_out));
}

// RFC 1952. With no level ISA-L deflates, several times as fast as zlib does at its levels.
class Gzip final : public Compressor {
 public:
  Gzip(Sink& sink, std::optional<int> level) : Compressor(sink), level_(level) {
    Store({"\x1f\x8b\x08\0\0\0\0\0\0\xff", 10});
  }

  void Write(std::string_view piece, Buffer& scratch) override {
    constexpr size_t kMostAtOnce = 64 * kMiB;  // The deflaters count in 32 bits.
    scratch.Clear();
    for (size_t at = 0; at < piece.size(); at += kMostAtOnce) {
      const std::string_view part = piece.substr(at, kMostAtOnce);
      level_ ? DeflateAtLevel(part, *level_, scratch) : DeflateQuickly(part, scratch);
    }
    const uint32_t crc = Crc32(0, piece);
    const std::scoped_lock lock(mutex_);
    Store(scratch.view());
    crc_ = crc32_combine(crc_, crc, std::ssize(piece));
    size_ += piece.size();
  }

  void Finish() override {
    std::array<char, 10> trailer = {3, 0};  // An empty final block.
    Poke(&trailer[2], crc_);
    Poke(&trailer[6], size_);
    Store({trailer.data(), trailer.size()});
  }

 private:
  const std::optional<int> level_;
  uint32_t crc_ = 0;
  uint32_t size_ = 0;  // Modulo 2^32, as the format wants it.
};

class Zstd final : public Compressor {
 public:
  Zstd(Sink& sink, int level) : Compressor(sink), context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!context_) throw std::bad_alloc();
    Check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
    Check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
  }

  void Write(std::string_view piece, Buffer& scratch) override {
    const std::scoped_lock lock(mutex_);
    Compress(piece, ZSTD_e_flush, scratch);
  }

  void Finish() override {
    Buffer scratch;
    Compress({}, ZSTD_e_end, scratch);
  }

 private:
  static size_t Check(size_t result) {
    if (ZSTD_isError(result) == 0) return result;
    throw Error::Failed(std::string("zstd compression failed: ") + ZSTD_getErrorName(result));
  }

  void Compress(std::string_view piece, ZSTD_EndDirective directive, Buffer& scratch) {
    scratch.Resize(ZSTD_CStreamOutSize());
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    for (size_t left = 1; left != 0 || in.pos < in.size;) {
      ZSTD_outBuffer out{scratch.data(), scratch.size(), 0};
      left = Check(ZSTD_compressStream2(context_.get(), &out, &in, directive));
      Store({scratch.data(), out.pos});
    }
  }

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_;
};

}  // namespace

int64_t Compressor::Room(int64_t limit) const {
  const int64_t left = limit - stored();
  return left - left / kGrowthDivisor - kGrowthBytes;
}

std::unique_ptr<Compressor> OpenCompressor(const FileOptions& options, Sink& sink) {
  if (options.compression == "gzip") return std::make_unique<Gzip>(sink, options.compression_level);
  if (options.compression == "zstd") {
    return std::make_unique<Zstd>(sink, options.compression_level.value_or(1));
  }
  return std::make_unique<Plain>(sink);
}

}  // namespace spile
