#include "format/parquet/rle.h"

#include <array>

#include "model/type.h"

namespace spile {
namespace {

constexpr size_t kGroup = 8;

void AppendVarint(size_t value, Buffer& out) {
  for (; value >= 0x80; value >>= 7) out.Push(static_cast<char>(value | 0x80));
  out.Push(static_cast<char>(value));
}

// Four 16-bit lanes, closed up to `width` bits each.
uint64_t CloseUp(uint64_t lanes, int width) {
  constexpr uint64_t kEven = 0x0000FFFF0000FFFF;
  const uint64_t pairs = (lanes & kEven) | (lanes >> 16 & kEven) << width;
  return (pairs & 0xFFFFFFFF) | (pairs >> 32) << (2 * width);
}

UInt128 PackGroup(const uint16_t* values, int width) {
  return CloseUp(Peek<uint64_t>(values), width) |
         UInt128{CloseUp(Peek<uint64_t>(values + 4), width)} << (4 * width);
}

bool GroupIsAll(const uint16_t* values, uint16_t value) {
  const uint64_t repeated = value * uint64_t{0x0001000100010001};
  return ((Peek<uint64_t>(values) ^ repeated) | (Peek<uint64_t>(values + 4) ^ repeated)) == 0;
}

void AppendPacked(std::span<const uint16_t> values, int width, Buffer& out) {
  if (values.empty()) return;
  AppendVarint((values.size() + kGroup - 1) / kGroup * 2 + 1, out);
  PackBits(values, width, out);
}

}  // namespace

void PackBits(std::span<const uint16_t> values, int width, Buffer& out) {
  char* to = out.Room((values.size() / kGroup + 1) * width);
  for (; values.size() >= kGroup; values = values.subspan(kGroup), to += width) {
    Poke(to, PackGroup(values.data(), width));
  }
  if (!values.empty()) {
    std::array<uint16_t, kGroup> last{};
    std::ranges::copy(values, last.begin());
    Poke(to, PackGroup(last.data(), width));
    to += width;
  }
  out.EndAt(to);
}

void AppendRun(uint16_t value, size_t count, int width, Buffer& out) {
  AppendVarint(2 * count, out);
  out.Append(reinterpret_cast<const char*>(&value), (width + 7) / 8);
}

void EncodeRuns(std::span<const uint16_t> values, int width, Buffer& out) {
  // Only the last packed stretch may end inside a group, so runs start on the groups' grid.
  size_t packed_from = 0;
  size_t at = 0;
  while (at + kGroup <= values.size()) {
    const uint16_t value = values[at];
    size_t end = at;
    while (end + kGroup <= values.size() && GroupIsAll(&values[end], value)) end += kGroup;
    // A run costs its header and value, and the header of the stretch that it interrupts.
    constexpr size_t kRunCost = 4;
    if ((end - at) / kGroup * width <= kRunCost) {
      at = std::max(end, at + kGroup);
      continue;
    }
    while (end < values.size() && values[end] == value) ++end;
    AppendPacked(values.subspan(packed_from, at - packed_from), width, out);
    AppendRun(value, end - at, width, out);
    packed_from = at = end;
  }
  AppendPacked(values.subspan(packed_from), width, out);
}

}  // namespace spile
