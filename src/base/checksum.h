#pragma once

#include <isa-l/crc.h>

#include <cstdint>
#include <string_view>

namespace spile {

// The CRC-32 of gzip and zlib, continued from `crc` (0 at the start).
inline uint32_t Crc32(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace spile
