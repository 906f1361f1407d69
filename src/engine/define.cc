#include "engine/define.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "delta/layout.h"

namespace spile {
namespace {

Columns ChooseColumns(const Extractor& extractor, Columns columns) {
  for (const TypeChoice& choice : extractor.types) {
    Column& column = columns[FindColumn(columns, choice.column)];
    column.type = choice.type;
    column.chosen = true;
  }
  if (!extractor.key.empty()) {
    for (Column& column : columns) column.key = false;
    for (const ColumnName& name : extractor.key) columns[FindColumn(columns, name)].key = true;
  }
  for (Column& column : columns) {
    column.nullable |= extractor.on_bad_value == OnBadValue::kSetNull && !column.key;
  }
  return columns;
}

struct Difference {
  std::vector<std::string> lines;
  bool lossy = false;  // Whether old and new rows no longer read as one table.
};

Difference Compare(const Columns& before, const Columns& after) {
  Difference difference;
  for (const Column& old : before) {
    const Column* now = Named(after, old.name);
    if (now == nullptr) {
      difference.lines.push_back(fmt::format("{} is gone", old.name));
    } else if (now->type != old.type) {
      difference.lines.push_back(
          fmt::format("{} was {} and is now {}", old.name, old.type.Name(), now->type.Name()));
    }
    difference.lossy |= now == nullptr || !now->type.Holds(old.type);
  }
  for (const Column& now : after) {
    if (Named(before, now.name) == nullptr) difference.lines.push_back(now.name + " is new");
  }
  return difference;
}

// The columns of `before` with their types, read from `now`. Empty if one of them is gone.
Columns AsBefore(const Columns& before, const Columns& now) {
  Columns kept;
  for (const Column& old : before) {
    const Column* column = Named(now, old.name);
    if (column == nullptr) return {};
    kept.push_back(old);
    kept.back().native = column->native;
    kept.back().source_type_id = column->source_type_id;
    kept.back().chosen = column->chosen;
    kept.back().key = column->key;
  }
  return kept;
}

}  // namespace

Definition Define(const Extractor& extractor, const Table& table, const Holdings& holdings,
                  Request::LoadType load) {
  using enum Request::LoadType;
  if (table.columns.empty()) throw Error::Usage(table.name.Display() + " has no columns");
  Definition definition{extractor.description.empty() ? table.description : extractor.description,
                        table.name, LayOut(extractor, ChooseColumns(extractor, table.columns))};
  if (!holdings.definition) return definition;

  const Columns& before = holdings.definition->columns;
  const Difference difference = Compare(before, definition.columns);
  const bool full = extractor.delta.type == DeltaOptions::kFull;
  // An init says that all earlier rows no longer count.
  const bool starts_again = load == kInit;
  const bool replaces = extractor.truncate && load == kRepair && full;
  if (difference.lines.empty()) return definition;
  if (extractor.on_schema_change == OnSchemaChange::kIgnore) {
    Columns kept = AsBefore(before, definition.columns);
    if (!kept.empty()) return {definition.description, table.name, std::move(kept)};
  }
  if (starts_again ||
      (extractor.on_schema_change == OnSchemaChange::kEvolve && (!difference.lossy || replaces))) {
    return definition;
  }
  const char* start_again =
      full ? "replace the target's rows with `--truncate --on-schema-change evolve`"
           : "start again with `spile run --load init`, with --truncate to drop the old files";
  throw Error::Failed(fmt::format("the columns of {} differ from those at the target: {}",
                                  table.name.Display(), Join(difference.lines, "; ")),
                      difference.lossy
                          ? std::string(start_again) + ", or choose another target_table"
                          : "accept the change with `on_schema_change: evolve`");
}

}  // namespace spile
