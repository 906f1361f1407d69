#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/column/reach.h"

namespace spile {
namespace {

// A value that was seen is remembered as a hash whose last word is the second in which it was first
// seen while its rows are in the window, and then 0. The other 96 bits tell values apart.
constexpr uint64_t kTimeBits = 0xFFFFFFFF;

Hash Identity(Hash entry) { return {entry.low, entry.high & ~kTimeBits}; }

// A number is the same value at any scale: its column may be widened, or have no fixed one.
std::string_view WithoutScale(std::string_view literal) {
  if (literal.starts_with('\'')) literal = literal.substr(1, literal.size() - 2);
  if (literal.find('.') == std::string_view::npos || literal.find('e') != std::string_view::npos) {
    return literal;
  }
  literal = literal.substr(0, literal.find_last_not_of('0') + 1);
  return literal.substr(0, literal.size() - (literal.ends_with('.') ? 1 : 0));
}

// A value whose rows are in the window.
struct OpenValue {
  std::string literal;
  int64_t rows;
  size_t entry;  // In Reach::seen.
};

// Whether the value is one of `values`, or not set.
std::string Among(const std::string& value, const std::string& unset,
                  const std::vector<OpenValue>& values) {
  std::string list;
  for (const OpenValue& open : values) list.append(list.empty() ? "" : ",").append(open.literal);
  return list.empty() ? unset : fmt::format("{} in ({}) or {}", value, list, unset);
}

}  // namespace

Reach ReachByValue(const ReachQuestion& question, Json& state) {
  const std::string value = question.Value();
  const std::string unset = question.Unset();
  const bool first = !state.contains("Values");
  const std::optional<std::string> floor = first ? question.FirstFloor("") : std::nullopt;
  const uint64_t now = question.time.now / kSecond;
  const int64_t then = question.Then() / kSecond;

  Reach reach;
  reach.seen.Append(question.seen.data(), question.seen.size());
  std::vector<OpenValue> open;
  const auto take = [&](Batch& batch) {
    for (int row = 0; row < batch.rows; ++row) {
      const std::string_view literal = batch.columns[0].BytesAt(row);
      const bool is_number = batch.columns[3].values<int32_t>()[row] != 0;
      const Hash identity =
          Identity(is_number ? Hash::Of(WithoutScale(literal), 1) : Hash::Of(literal));
      const auto known = std::ranges::lower_bound(question.seen, identity);
      size_t entry = known - question.seen.begin();
      if (known == question.seen.end() || Identity(*known) != identity) {
        entry = reach.seen.size();
        reach.seen.Push(
            {identity.low, identity.high | (batch.columns[2].values<int32_t>()[row] * now)});
        if (std::cmp_greater(entry, question.most_rows)) {
          ThrowWindowFull(question.most_rows, "one for each value of the delta column");
        }
      }
      if ((reach.seen[entry].high & kTimeBits) == 0) continue;
      open.push_back({std::string(literal), batch.columns[1].values<int64_t>()[row], entry});
    }
    if (!batch.bad_values.empty())
      throw Error::Failed("the delta column holds text that is not UTF-8");
  };
  question.snapshot.BorrowReader()->Read(
      fmt::format("select {}, n, case when {} then 1 else 0 end, case when {} then 1 else 0 end "
                  "from (select {} as v, count(*) as n from {} where not ({}) group by 1) as found",
                  question.dialect.LiteralOf("v"), floor ? "v >= " + *floor : "1 = 1",
                  question.dialect.IsNumber("v"), value, question.From(), unset),
      {MakeColumn("value", Type::kText), MakeColumn("rows", Type::kInt64),
       MakeColumn("open", Type::kInt32), MakeColumn("number", Type::kInt32)},
      take);
  reach.window = first ? "" : Among(value, unset, open);

  // The newest values stay in the window, as far as it has room.
  const auto seen_at = [&](const OpenValue& v) {
    return static_cast<int64_t>(reach.seen[v.entry].high & kTimeBits);
  };
  std::ranges::stable_sort(open, std::greater(), seen_at);
  std::vector<OpenValue> staying;
  int64_t crowded_out = 0;
  int64_t room = question.most_rows / 2;
  for (OpenValue& candidate : open) {
    if (seen_at(candidate) > then && candidate.rows <= room) {
      room -= candidate.rows;
      staying.push_back(std::move(candidate));
    } else {
      crowded_out += seen_at(candidate) > then ? 1 : 0;
      reach.seen[candidate.entry] = Identity(reach.seen[candidate.entry]);
    }
  }
  if (crowded_out > 0) {
    reach.warning = fmt::format(
        "the look-back window has no room for the rows of {}, so later rows "
        "with these will not arrive; more --memory gives it room",
        Count(crowded_out, "value"));
  }
  reach.next_window = Among(value, unset, staying);
  std::sort(reach.seen.data(), reach.seen.data() + reach.seen.size());
  state["Values"] = reach.seen.size();
  reach.shown = Count(std::ssize(reach.seen), "value");
  return reach;
}

}  // namespace spile
