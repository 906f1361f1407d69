#include <chrono>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/column/reach.h"
#include "delta/column/stamp.h"
#include "model/parse.h"

namespace spile {
namespace {

int64_t ZoneOffset(const ReachQuestion& question) {
  if (question.options.time_zone.empty()) return question.time.zone_offset;
  const std::chrono::sys_seconds now(std::chrono::seconds(question.time.now / kSecond));
  return std::chrono::locate_zone(question.options.time_zone)->get_info(now).offset.count() *
         kSecond;
}

// The source's clock as the column shows it. Where the column's zone is not known, the earlier of
// the two likely ones: a stamp that seems to lie in the future only stays in the window longer.
Instant ColumnClock(const ReachQuestion& question, const Stamp& stamp) {
  const int64_t offset = stamp.is_utc() ? 0 : ZoneOffset(question);
  return question.time.now +
         (question.options.time_zone.empty() ? std::min<int64_t>(offset, 0) : offset);
}

Instant StartOfToday(const ReachQuestion& question, const Stamp& stamp) {
  const int64_t offset = ZoneOffset(question);
  return (question.time.now + offset) / kDay * kDay - (stamp.is_utc() ? offset : 0);
}

std::optional<Instant> InstantIn(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<Instant>());
}

}  // namespace

Instant ParseInstant(const std::string& text) {
  if (const auto instant = parse::AnyTimestamp(text, true)) return *instant;
  if (const auto form = StampForm::Of(text, false)) return form->Read(text);
  throw Error::Usage(Excerpt(text) + " is no date or timestamp",
                     "write it as 2024-01-31, '2024-01-31 12:00:00' or 20240131120000");
}

Reach ReachByTime(const ReachQuestion& question, Json& state) {
  Stamp stamp(question, state["Forms"]);
  std::optional<Instant> floor = InstantIn(state["Floor"]);
  // With the forms of the last run, so that it is the very window that was remembered.
  Reach reach{.window = floor ? stamp.From(*floor) : ""};
  const bool first = state["Forms"].is_null();
  stamp.LearnForms();
  state["Forms"] = stamp.forms();

  Instant most = ColumnClock(question, stamp);
  if (question.options.type == DeltaOptions::kDate) {
    const Instant today =
        std::max(StartOfToday(question, stamp), InstantIn(state["Until"]).value_or(0));
    state["Until"] = today;
    reach.due = stamp.Before(today);
    most = today - 1;
  }
  if (question.stand_at && question.options.type == DeltaOptions::kDate) {
    const Instant named = ParseInstant(*question.stand_at);
    const int64_t offset = stamp.is_utc() ? ZoneOffset(question) : 0;
    most = std::min(most, named - TimeOfDay(named) + kDay - offset - 1);
    reach.due = stamp.Before(most + 1);
  } else if (question.stand_at) {
    most = std::min(most, ParseInstant(*question.stand_at));
    reach.due = stamp.UpTo(most);
  }
  std::optional<Instant> position = InstantIn(state["Latest"]);
  if (const auto latest = stamp.FindLatest(position, most)) {
    position = std::min(latest->instant, most);
    position = std::max(*position, InstantIn(state["Latest"]).value_or(*position));
    state["Latest"] = *position;
    state["Shown"] = latest->text;
  }

  // A transaction that is still open can hold stamps as old as it is, and any stamp that was ahead
  // of the position when it began.
  const Instant now = question.time.now;
  const Json latest = state["Latest"];
  const std::optional<Instant> stood =
      InstantIn(FollowTrail(state["Trail"], now, latest, now - question.OpenFor()));
  if (position && (stood || first)) {
    const Instant reached =
        std::min(*position - question.OpenFor(), stood.value_or(*position)) - question.Lookback();
    floor = std::max(reached, floor.value_or(reached));
    state["Floor"] = *floor;
  }
  reach.next_window = floor ? stamp.From(*floor) : "";
  reach.shown = question.stand_at.value_or(state.value("Shown", ""));
  return reach;
}

}  // namespace spile
