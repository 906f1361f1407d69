#include "engine/bad_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "delta/layout.h"
#include "model/print.h"

namespace spile {
namespace {

// By its key, or else by its first columns.
std::string NameRow(const Columns& columns, const Batch& batch, const BadValue& bad) {
  constexpr int kColumnsWithoutKey = 3;
  const bool has_key = std::ranges::any_of(columns, &Column::key);
  std::vector<std::string> parts;
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (has_key ? !columns[i].key : i >= kColumnsWithoutKey) continue;
    const auto text = print::SourceText(batch, bad.row, i);
    const bool quoted = columns[i].type.width() == 0 || batch.columns[i].IsNull(bad.row);
    parts.push_back(columns[i].name + "=" + (!text ? "NULL" : quoted ? Excerpt(*text) : *text));
  }
  return Join(parts, ", ") + (has_key || bad.address.empty() ? "" : " (" + bad.address + ")");
}

std::string RejectLine(const Columns& columns, const Batch& batch, std::span<const BadValue> bad) {
  Json row = Json::object();
  for (int i = 0; i < std::ssize(columns); ++i) {
    const auto text = print::SourceText(batch, bad.front().row, i);
    Json& cell = row[columns[i].name];
    if (text) cell = IsUtf8(*text) ? Json(*text) : Json{{"Hex", print::HexString(*text)}};
  }
  Json errors = Json::array();
  for (const BadValue& value : bad) {
    errors.push_back({{"Column", columns[value.column].name}, {"Reason", value.reason}});
  }
  return Json{{"Row", std::move(row)}, {"Errors", std::move(errors)}}.dump() + "\n";
}

}  // namespace

void BadValuePolicy::Apply(Batch& batch) {
  const Columns& columns = definition_.columns;
  if (!batch.bad_values.empty()) DealWithBadValues(batch);
  for (const Converted& cell : batch.converted) ++changed_["types"][columns[cell.column].name];
}

void BadValuePolicy::DealWithBadValues(Batch& batch) {
  const Columns& columns = definition_.columns;
  batch.SortBadValues();
  if (choice_ == OnBadValue::kReject) return Reject(batch);
  for (const BadValue& bad : batch.bad_values) {
    // A key set to NULL would make different rows the same row.
    if (choice_ == OnBadValue::kFail || columns[bad.column].key) Fail(batch, bad);
    ++changed_["set_null"][columns[bad.column].name];
  }
}

void BadValuePolicy::AddCountsTo(Request& request) const {
  request.lines_rejected += rejected_;
  for (const auto& [setting, columns] : changed_) {
    for (const auto& [column, count] : columns) request.changed_values[setting][column] += count;
  }
}

void BadValuePolicy::Fail(const Batch& batch, const BadValue& bad) const {
  const Column& column = definition_.columns[bad.column];
  const std::string name = SourceNameOf(column);
  const bool plain = name.find_first_of(":,{}[]#&*!|>'\"%@`") == std::string::npos;
  throw Error::Failed(
      fmt::format("table {}, column {}, row {}: the value {} {}", definition_.source.Display(),
                  column.name, NameRow(definition_.columns, batch, bad), Excerpt(bad.text),
                  bad.reason),
      fmt::format("keep it as it is with `types: {{{0}: {1}}}` (--type {3}={1}), or set "
                  "`on_bad_value` to {2}",
                  plain ? name : Enclose(name, '\''),
                  column.type.kind == Type::kText ? "bytes" : "text",
                  column.key ? "reject" : "set_null or reject", name));
}

void BadValuePolicy::Reject(Batch& batch) {
  const Columns& columns = definition_.columns;
  const bool has_key = std::ranges::any_of(columns, &Column::key);
  // A change is not lost for what the row used to hold, as long as its key tells which row it is.
  const auto is_harmless = [&](const BadValue& bad) {
    return bad.in_before_image && has_key && !columns[bad.column].key;
  };
  std::vector<int> kept;
  for (int row = 0; row < batch.rows; ++row) {
    const std::span<const BadValue> bad = batch.BadValuesOf(row);
    if (std::ranges::all_of(bad, is_harmless)) {
      for (const BadValue& value : bad) ++changed_["set_null"][columns[value.column].name];
      kept.push_back(row);
    } else {
      writer_.Reject(RejectLine(columns, batch, bad));
      ++rejected_;
    }
  }
  batch.Keep(kept);
}

}  // namespace spile
