#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"

namespace spile {

// Numbers the distinct keys of a column chunk from 0. It must be given fewer than 65,535.
// `Key` has `operator==` and `uint64_t Hash() const`, whose high bits are the good ones.
template <typename Key>
class Dictionary {
 public:
  Dictionary() { Clear(); }

  size_t size() const { return keys_.size(); }

  // `same(index)` confirms a match where keys alone do not decide. `added()` is called for a new
  // key.
  template <typename Same, typename Added>
  uint16_t Number(const Key& key, Same same, Added added) {
    for (size_t slot = key.Hash() >> shift_;; slot = (slot + 1) & (slots_.size() - 1)) {
      const uint16_t index = slots_[slot];
      if (index == kFree) [[unlikely]] {
        added();
        return Add(key, slot);
      }
      if (keys_[index] == key && same(index)) [[likely]] {
        return index;
      }
    }
  }

  void Clear() {
    keys_.Clear();
    Rebuild(kFirstBits);
  }

 private:
  static constexpr uint16_t kFree = 0xFFFF;
  static constexpr int kFirstBits = 8;
  // A collision costs a mispredicted branch, and a slot only two bytes: keep the table sparse.
  static constexpr size_t kSlotsForEachKey = 4;

  [[gnu::noinline]] uint16_t Add(Key key, size_t slot) {
    const auto index = static_cast<uint16_t>(keys_.size());
    slots_[slot] = index;
    keys_.Push(key);
    if (keys_.size() * kSlotsForEachKey > slots_.size()) Rebuild(64 - shift_ + 2);
    return index;
  }

  void Rebuild(int bits) {
    shift_ = 64 - bits;
    slots_.assign(size_t{1} << bits, kFree);
    for (size_t index = 0; index < keys_.size(); ++index) {
      size_t slot = keys_[index].Hash() >> shift_;
      while (slots_[slot] != kFree) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = index;
    }
  }

  int shift_ = 0;
  std::vector<uint16_t> slots_;
  Array<Key> keys_;
};

// 2^64 over the golden ratio: multiplying by it spreads neighbouring keys over the high bits.
inline constexpr uint64_t kHashFactor = 0x9E3779B97F4A7C15;

}  // namespace spile
