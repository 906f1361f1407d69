#include "config/delta.h"

#include <fmt/format.h>

#include <chrono>

#include "base/clock.h"
#include "base/names.h"
#include "base/text.h"
#include "config/settings.h"

namespace spile {
namespace {

// Both in the order of DeltaOptions::Type.
const std::vector<std::string> kNames = {"full",       "date",  "timestamp",
                                         "increasing", "value", "trigger"};
const std::vector<std::string> kGlueNames = {"FULL",       "DATE",  "TMSTMP",
                                             "INCREASING", "VALUE", "TRIGGER"};

using Text = const std::string&;

Yaml::Handler Parsed(std::function<void(Text)> parse) {
  return [parse = std::move(parse)](const Yaml& value) { value.Parse(parse); };
}

DeltaOptions::Type ParseType(const std::string& name) {
  if (ToLower(name) == "tmstmp") return DeltaOptions::kTimestamp;
  return static_cast<DeltaOptions::Type>(FindName(name, kNames, "delta type"));
}

int64_t ParseLookback(const std::string& text) {
  const int64_t lookback = text == "0" ? 0 : ParseDuration(text);
  if (lookback > 36'500 * kDay) throw Error::Usage("the limit is 36500d");
  return lookback;
}

std::string CheckTimeZone(const std::string& name) {
  try {
    std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    throw Error::Usage(Excerpt(name) + " is not a time zone",
                       "write one such as Europe/Berlin or UTC");
  }
  return name;
}

StampColumn ReadStampColumn(const Yaml& node) {
  if (!node.IsMap()) return {{node.Text(), node.Origin()}};
  StampColumn pair;
  node.Dispatch({{"date", [&](const Yaml& name) { pair.column = {name.Text(), name.Origin()}; }},
                 {"time", [&](const Yaml& name) { pair.time = {name.Text(), name.Origin()}; }}});
  if (pair.column.name.empty() || !pair.time) {
    throw node.Mistake("a date and a time column are written {date: COLUMN, time: COLUMN}");
  }
  return pair;
}

std::vector<StampColumn> ReadStampColumns(const Yaml& node) {
  if (node.IsMap()) return {ReadStampColumn(node)};
  std::vector<StampColumn> columns;
  for (const Yaml& item : node.Items()) columns.push_back(ReadStampColumn(item));
  return columns;
}

}  // namespace

std::string DeltaOptions::Name() const { return kNames[type]; }
std::string DeltaOptions::GlueName() const { return kGlueNames[type]; }

std::string DeltaOptions::ColumnNames() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& [column, time] : columns)
    names.push_back(column.name + (time ? "+" + time->name : ""));
  return Join(names, ", ");
}

void ForgetOtherType(const Yaml& node, DeltaOptions& delta) {
  for (const auto& [key, value] : node.Entries()) {
    if (ToLower(key.Text()) != "type" || delta.type == DeltaOptions::kFull) continue;
    value.Parse([&](Text name) {
      if (ParseType(name) != delta.type) delta = {.time_zone = delta.time_zone};
    });
  }
}

Yaml::Handlers DeltaHandlers(DeltaOptions& delta) {
  return {
      {"type", Parsed([&](Text text) { delta.type = ParseType(text); })},
      {"column", [&](const Yaml& value) { delta.columns = ReadStampColumns(value); }},
      {"lookback", Parsed([&](Text text) { delta.lookback = ParseLookback(text); })},
      {"time_zone", Parsed([&](Text text) { delta.time_zone = CheckTimeZone(text); })},
      {"before_images", Parsed([&](Text text) { delta.before_images = ParseBool(text); })},
      {"base_table", Parsed([&](Text text) { delta.base_table = text; })},
  };
}

void CheckDelta(const DeltaOptions& delta, const Yaml& name) {
  const bool triggers = delta.type == DeltaOptions::kTrigger;
  const bool by_column = !triggers && delta.type != DeltaOptions::kFull;
  const auto refuse = [&](bool wrong, std::string_view problem, std::string hint = {}) {
    if (!wrong) return;
    throw name.Mistake(fmt::format("the {} delta of '{}' {}", delta.Name(), name.Text(), problem),
                       std::move(hint));
  };
  refuse(by_column && delta.columns.empty(), "has no column",
         "write `delta: {type: " + delta.Name() + ", column: NAME}`");
  refuse(!by_column && !delta.columns.empty(), "takes no column",
         "the types with a column are date, timestamp, increasing and value");
  refuse(!triggers && delta.before_images, "has no before images", "only triggers see them");
  refuse(!triggers && !delta.base_table.empty(), "takes no base_table", "only triggers need one");
  refuse(delta.before_images && !delta.base_table.empty(), "has no before images",
         "a view's earlier rows are not recorded anywhere");
}

void ReadBatch(const Yaml& node, BatchOptions& batch) {
  node.Dispatch({{"size", Parsed([&](Text text) { batch.bytes = ParseSize(text); })},
                 {"rows", Parsed([&](Text text) { batch.rows = ParseInteger(text, 1, kNoLimit); })},
                 {"wait", Parsed([&](Text text) { batch.wait = ParseDuration(text); })}});
}

void ReadTechnicalColumns(const Yaml& node, TechnicalColumns& columns) {
  const auto into = [](std::string& name) {
    return Parsed([&name](Text text) { name = ToLower(text) == "false" ? "" : text; });
  };
  node.Dispatch({{"_request", into(columns.request)},
                 {"_seq", into(columns.sequence)},
                 {"_op", into(columns.operation)},
                 {"_changed_at", into(columns.changed_at)}});
}

}  // namespace spile
