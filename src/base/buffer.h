#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

namespace spile {

// memcpy, without the call for the few bytes that most values have.
inline void CopyShort(char* to, const char* from, size_t size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 4) {
    // Four words that overlap as much as they must.
    const size_t step = size >= 8 ? 4 : 0;
    for (const size_t at : {size_t{0}, step, size - 4 - step, size - 4}) {
      std::memcpy(to + at, from + at, 4);
    }
  } else if (size > 0) {
    for (const size_t at : {size_t{0}, size / 2, size - 1}) to[at] = from[at];
  }
}

// A growing array of plain values that are not initialised. Once anything is reserved, `kPadding`
// bytes past the capacity may be read and written, so that hot loops can move whole words.
template <typename T>
class Array {
 public:
  static constexpr size_t kPadding = 64;

  Array() = default;
  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(Array&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Array() { std::free(static_cast<void*>(data_)); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const {
    return {reinterpret_cast<const char*>(data_), size_ * sizeof(T)};
  }

  // Makes room for `count` more values and returns where they go. The size stays.
  T* Room(size_t count) {
    if (size_ + count >= capacity_) Grow(size_ + count);
    return data_ + size_;
  }
  // Sets the size so that `end`, which lies in reserved room, is the end.
  void EndAt(const T* end) { size_ = end - data_; }

  T* Extend(size_t count) {
    T* start = Room(count);
    size_ += count;
    return start;
  }
  void Resize(size_t size) {
    if (size >= capacity_) Grow(size);
    size_ = size;
  }
  void Append(const T* values, size_t count) { std::copy_n(values, count, Extend(count)); }
  void Append(std::string_view bytes) {
    CopyShort(Extend(bytes.size()), bytes.data(), bytes.size());
  }
  void Push(T value) { *Extend(1) = value; }
  void Clear() { size_ = 0; }

  // Clears, and gives back memory past `most` values: one huge value must not keep its room.
  void ClearAndTrim(size_t most) {
    if (capacity_ > most) *this = Array();
    size_ = 0;
  }

 private:
  [[gnu::noinline]] void Grow(size_t needed) {
    const size_t capacity = std::max(needed + 1, capacity_ + capacity_ / 2);
    void* grown = std::realloc(static_cast<void*>(data_), capacity * sizeof(T) + kPadding);
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

using Buffer = Array<char>;

template <typename T>
T Peek(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Poke(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

// Copies between padded arrays; up to 32 bytes past either end are touched.
inline void CopyPadded(char* to, const char* from, size_t size) {
  std::memcpy(to, from, 32);
  if (size > 32) [[unlikely]] {
    std::memcpy(to + 32, from + 32, size - 32);
  }
}

}  // namespace spile
