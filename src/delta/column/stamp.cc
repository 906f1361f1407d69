#include "delta/column/stamp.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.h"
#include "delta/layout.h"
#include "model/print.h"
#include "source/select.h"

namespace spile {
namespace {

const std::vector<std::string> kMidnights = {"'00:00:00'", "'000000'", "0"};

bool LooksInitial(std::string_view value) {
  return value.find_first_not_of("0 .:-T") == std::string_view::npos || value.starts_with("0001");
}

}  // namespace

Stamp::Stamp(const ReachQuestion& question, const Json& forms) : question_(question) {
  const Columns& columns = question.snapshot.table().columns;
  for (const auto& [name, time] : question.options.columns) {
    const Column& column = columns[FindColumn(columns, name)];
    Part part{.name = column.name,
              .value = QuoteName(column.name),
              .never_set = IsUnset(column),
              .zoned = column.native.kind == Type::kTimestampTz};
    if (part.zoned) part.value = question.dialect.InUtc(part.value);
    if (time) part.time = QuoteName(columns[FindColumn(columns, *time)].name);
    if (const Json known = forms.is_null() ? Json() : forms.at(parts_.size()); !known.is_null()) {
      part.form = StampForm::Named(known.at("Form"));
      part.midnight = kMidnights.at(known.at("Time"));
    }
    parts_.push_back(std::move(part));
  }
}

void Stamp::LearnForms() {
  for (Part& part : parts_) {
    if (!part.form) LearnForm(part, false);
  }
}

void Stamp::CheckFirstRows() const {
  for (Part part : parts_) LearnForm(part, true);
}

void Stamp::LearnForm(Part& part, bool only_check) const {
  const std::string time = part.time.empty() ? "0" : part.time;
  const std::string select =
      fmt::format("select {0}, {1}, {2}, {3} from {4} where {0} is not null and {2} is not null",
                  part.value, question_.dialect.IsNumber(part.value), time,
                  question_.dialect.IsNumber(time), question_.From());
  std::optional<std::string> odd;
  // The first rows usually tell. If they are all initial, the greatest values do.
  for (const char* order : {"", " order by 1 desc"}) {
    for (const SqlRow& row : question_.Ask(select + order + " limit 100")) {
      part.form = StampForm::Of(row.Text(0), row.Bool(1));
      part.midnight = kMidnights[row.Bool(3) ? 2 : row.Text(2).find(':') == std::string::npos];
      if (part.form) return;
      if (!LooksInitial(row.Text(0))) odd = row.Text(0);
    }
    if (only_check && !odd) return;
  }
  if (!odd) return;
  throw Error::Usage(
      fmt::format("the delta column {} holds {}, which is no date or timestamp", part.name,
                  Excerpt(*odd)),
      "for a growing number use `type: increasing`; for a date and a time column together write "
      "`column: {date: A, time: B}`");
}

Json Stamp::forms() const {
  Json forms = Json::array();
  for (const Part& part : parts_) {
    const auto time = std::ranges::find(kMidnights, part.midnight) - kMidnights.begin();
    forms.push_back(part.form ? Json{{"Form", part.form->Name()}, {"Time", time}} : Json());
  }
  return forms;
}

bool Stamp::is_utc() const {
  return std::ranges::all_of(
      parts_, [](const Part& part) { return part.zoned || (part.form && part.form->is_utc()); });
}

std::string Stamp::Part::Unset() const {
  return fmt::format("({0} is null or {0} < {1})", value, form->LeastSet());
}

std::string Stamp::Part::TimeLiteral(Instant instant) const {
  std::string text = print::ToString(print::Time{}, TimeOfDay(instant)).substr(0, 8);
  if (midnight.find(':') == std::string::npos) std::erase(text, ':');
  return midnight.starts_with('\'') ? QuoteText(text) : text;
}

std::string Stamp::Part::From(Instant floor) const {
  const std::string least = form->Floor(floor);
  if (time.empty()) return value + " >= " + least;
  // A time that is not set could be any of its day.
  return fmt::format("{0} >= {1} and ({0} > {1} or {2} >= {3} or {2} is null or {2} <= {4})", value,
                     least, time, TimeLiteral(floor), midnight);
}

std::string Stamp::Part::UpTo(Instant most) const {
  std::string reached = form->UpTo(value, most);
  if (time.empty()) return reached;
  return fmt::format("{} and ({} < {} or {} <= {})", reached, value, form->Floor(most), time,
                     TimeLiteral(most));
}

std::string Stamp::ForFirstSet(const std::function<std::string(const Part&)>& test) const {
  std::string condition;
  for (const Part& part : std::views::reverse(parts_)) {
    if (!part.form) {
      condition = condition.empty() ? "" : fmt::format("not ({}) or {}", part.never_set, condition);
      continue;
    }
    condition =
        fmt::format("({0} >= {1} and {2}) or ({3}{4})", part.value, part.form->LeastSet(),
                    test(part), part.Unset(), condition.empty() ? "" : " and (" + condition + ")");
  }
  return condition;
}

std::string Stamp::From(Instant floor) const {
  return ForFirstSet([&](const Part& part) { return part.From(floor); });
}

std::string Stamp::UpTo(Instant most) const {
  return ForFirstSet([&](const Part& part) { return part.UpTo(most); });
}

std::string Stamp::Before(Instant midnight) const {
  return ForFirstSet(
      [&](const Part& part) { return part.value + " < " + part.form->Floor(midnight); });
}

std::optional<Stamp::Latest> Stamp::FindLatest(std::optional<Instant> floor, Instant most) const {
  std::optional<Latest> latest;
  std::vector<std::string> earlier_unset;
  for (const Part& part : parts_) {
    if (!part.form) continue;
    std::vector<std::string> conditions = earlier_unset;
    conditions.push_back(part.UpTo(most));
    conditions.push_back(floor ? part.From(*floor) : part.value + " >= " + part.form->LeastSet());
    const std::string time = part.time.empty() ? "" : ", " + part.time;
    const SqlRows rows = question_.Ask(
        Where("select " + part.value + time + " from " + question_.From(), conditions) +
        (time.empty() ? " order by 1 desc" : " order by 1 desc, 2 desc nulls last") + " limit 1");
    earlier_unset.push_back(part.Unset());
    if (rows.empty()) continue;
    Latest found{rows[0].Text(0), part.form->Read(rows[0].Text(0))};
    if (!time.empty() && !rows[0].IsNull(1)) {
      found.text += " " + rows[0].Text(1);
      const std::string stamp = fmt::format("19700101{:0>6}", rows[0].Text(1));
      found.instant += StampForm::Named("14-digits").Read(stamp);
    }
    if (!latest || found.instant > latest->instant) latest = std::move(found);
  }
  return latest;
}

}  // namespace spile
