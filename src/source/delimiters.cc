#include "source/delimiters.h"

#include <immintrin.h>

#include <array>
#include <bit>
#include <numeric>

namespace spile {
namespace {

// Each kernel writes the positions for 64 bytes, of which `valid` marks those that are text, and
// returns the end of what it found. It may write up to 64 entries whatever it finds.

uint32_t* ExpandBits(uint64_t found, uint32_t base, uint32_t* out) {
  uint32_t* end = out + std::popcount(found);
  // Eight at a time without looking: fewer branches to mispredict.
  do {
    for (int i = 0; i < 8; ++i, found &= found - 1) *out++ = base + std::countr_zero(found);
  } while (out < end);
  return end;
}

struct Sse2 {
  static uint32_t* Find(const char* text, uint64_t valid, uint32_t base, uint32_t* out) {
    uint64_t found = 0;
    for (int at = 0; at < 64; at += 16) {
      const __m128i bytes = Peek<__m128i>(text + at);
      const uint32_t bits = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\t')) |
                                              _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
      found |= uint64_t{bits} << at;
    }
    return ExpandBits(found & valid, base, out);
  }
};

#define SPILE_AVX2 gnu::target("avx2,bmi,popcnt")
struct Avx2 {
  [[SPILE_AVX2]] static uint32_t* Find(const char* text, uint64_t valid, uint32_t base,
                                       uint32_t* out) {
    uint64_t found = 0;
    for (int at = 0; at < 64; at += 32) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text + at));
      const uint32_t bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\t')) |
                                                 _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')));
      found |= uint64_t{bits} << at;
    }
    return ExpandBits(found & valid, base, out);
  }
};

#define SPILE_AVX512 gnu::target("avx512f,avx512bw,avx512vbmi2,popcnt")
struct Avx512 {
  [[SPILE_AVX512]] static uint32_t* Find(const char* text, uint64_t valid, uint32_t base,
                                         uint32_t* out) {
    static constexpr auto kPlaces = [] {
      std::array<uint8_t, 64> places{};
      std::iota(places.begin(), places.end(), 0);
      return places;
    }();
    const __m512i bytes = _mm512_loadu_si512(text);
    const uint64_t found = valid & (_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\t')) |
                                    _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')));
    const int count = std::popcount(found);
    alignas(64) std::array<uint8_t, 64> places;
    _mm512_store_si512(places.data(),
                       _mm512_maskz_compress_epi8(found, _mm512_loadu_si512(kPlaces.data())));
    for (int i = 0; i < 64; i += 16) {
      if (i >= 32 && i >= count) break;
      const __m512i wide = _mm512_maskz_cvtepu8_epi32(0xFFFF, Peek<__m128i>(&places[i]));
      _mm512_storeu_si512(out + i, _mm512_add_epi32(wide, _mm512_set1_epi32(base)));
    }
    return out + count;
  }
};

template <typename Kernel>
void FindWith(const Buffer& text, Array<uint32_t>& starts) {
  constexpr size_t kStride = 4096;
  const char* data = text.data();
  const size_t size = text.size();
  for (size_t at = 0; at < size;) {
    uint32_t* out = starts.Room(kStride + 64);
    for (const size_t end = std::min(size, at + kStride); at < end; at += 64) {
      const uint64_t valid = size - at >= 64 ? ~uint64_t{0} : (uint64_t{1} << (size - at)) - 1;
      out = Kernel::Find(data + at, valid, at + 1, out);
    }
    starts.EndAt(out);
  }
}

[[SPILE_AVX2, gnu::flatten]] void FindWithAvx2(const Buffer& text, Array<uint32_t>& starts) {
  FindWith<Avx2>(text, starts);
}

[[SPILE_AVX512, gnu::flatten]] void FindWithAvx512(const Buffer& text, Array<uint32_t>& starts) {
  FindWith<Avx512>(text, starts);
}

}  // namespace

std::vector<FindDelimiters> DelimiterFinders() {
  std::vector<FindDelimiters> finders;
  if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw")) {
    finders.push_back(FindWithAvx512);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
    finders.push_back(FindWithAvx2);
  }
  finders.push_back(FindWith<Sse2>);
  return finders;
}

}  // namespace spile
