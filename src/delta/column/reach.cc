#include "delta/column/reach.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "delta/layout.h"
#include "source/select.h"

namespace spile {

std::string IsUnset(const Column& column) {
  const std::string name = QuoteName(column.name);
  const Type::Kind kind = column.native.kind;
  const bool padded = column.length > 0 && column.length < 256;
  std::string initial;
  if (kind >= Type::kInt16 && kind <= Type::kDecimal) {
    initial = "0";
  } else if (kind == Type::kText && (padded || ToLower(column.source_type) == "text")) {
    // Of other types that are delivered as text, such as UUID, none of these is a value.
    initial = fmt::format("'', ' ', '00000000', '00000000000000', '{}'",
                          std::string(padded ? column.length : 10, '0'));
  }
  return name + " is null" + (initial.empty() ? "" : " or " + name + " in (" + initial + ")");
}

std::string ReachQuestion::From() const { return QuoteTable(snapshot.table().name); }

std::string ReachQuestion::Value() const {
  const Columns& columns = snapshot.table().columns;
  std::string cases;
  for (const auto& [name, clock] : options.columns) {
    const Column& column = columns[FindColumn(columns, name)];
    std::string value = QuoteName(column.name);
    if (clock) {
      value = fmt::format("cast({} as text) || coalesce(cast({} as text), '')", value,
                          QuoteName(columns[FindColumn(columns, *clock)].name));
    }
    if (options.columns.size() == 1) return "(" + value + ")";
    cases += fmt::format(" when not ({}) then {}", IsUnset(column), value);
  }
  return "(case" + cases + " end)";
}

std::string ReachQuestion::Unset() const {
  const Columns& columns = snapshot.table().columns;
  if (options.columns.size() > 1) return Value() + " is null";
  return IsUnset(columns[FindColumn(columns, options.columns[0].column)]);
}

int64_t ReachQuestion::Lookback() const {
  // The hour that is repeated in autumn, and a little more.
  constexpr int64_t kUsual = 65 * 60 * kSecond;
  return options.lookback.value_or(options.type == DeltaOptions::kDate ? 3 * kDay : kUsual);
}

std::optional<std::string> ReachQuestion::FirstFloor(const std::string& where) const {
  constexpr int64_t kUsualRows = 10'000;
  const int64_t rows = open_writer ? most_rows / 4 : std::min(kUsualRows, most_rows / 4);
  const SqlRows floor = Ask(fmt::format(
      "select {} from ({} order by 1 desc limit 1 offset {}) as found", dialect.LiteralOf("v"),
      Where(fmt::format("select {} as v from {}", Value(), From()),
            {Value() + " is not null", where}),
      rows));
  return floor.empty() ? std::nullopt : std::optional(floor[0].Text(0));
}

Json FollowTrail(Json& trail, Instant now, const Json& position, Instant then) {
  // A thinner trail only makes the window reach a little further back.
  constexpr int64_t kSteps = 16;
  constexpr size_t kLongest = 64;
  if (trail.is_null()) trail = Json::array();
  if (!position.is_null() &&
      (trail.empty() || now - trail.back().at(0).get<Instant>() >= (now - then) / kSteps)) {
    trail.push_back({now, position});
  }
  while (trail.size() > 1 && trail[1].at(0) <= then) trail.erase(0);
  if (trail.size() > kLongest) trail.erase(1);
  return !trail.empty() && trail[0].at(0) <= then ? trail[0].at(1) : Json();
}

}  // namespace spile
