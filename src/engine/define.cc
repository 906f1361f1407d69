#include "engine/define.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

namespace spile {
namespace {

Column& FindColumn(Columns& columns, const ColumnName& wanted) {
  try {
    return columns[FindName(wanted.name, NamesOf(columns), "column")];
  } catch (const Error& error) {
    throw error.At(wanted.origin);
  }
}

const Column* Named(const Columns& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Columns ChooseColumns(const Extractor& extractor, Columns columns) {
  for (const TypeChoice& choice : extractor.types) {
    Column& column = FindColumn(columns, choice.column);
    column.type = choice.type;
    column.chosen = true;
  }
  if (!extractor.key.empty()) {
    for (Column& column : columns) column.key = false;
    for (const ColumnName& name : extractor.key) FindColumn(columns, name).key = true;
  }
  for (Column& column : columns) {
    column.nullable |= extractor.on_bad_value == OnBadValue::kSetNull && !column.key;
  }
  return columns;
}

struct Changes {
  std::vector<std::string> lines;
  bool lossy = false;  // Whether old and new rows no longer read as one table.
};

Changes Compare(const Columns& before, const Columns& after) {
  Changes changes;
  for (const Column& old : before) {
    const Column* now = Named(after, old.name);
    if (now == nullptr) {
      changes.lines.push_back(fmt::format("{} is gone", old.name));
    } else if (now->type != old.type) {
      changes.lines.push_back(
          fmt::format("{} was {} and is now {}", old.name, old.type.Name(), now->type.Name()));
    }
    changes.lossy |= now == nullptr || !now->type.Holds(old.type);
  }
  for (const Column& now : after) {
    if (Named(before, now.name) == nullptr) changes.lines.push_back(now.name + " is new");
  }
  return changes;
}

// The columns of `before` with their types, read from `now`. Empty if one of them is gone.
Columns AsBefore(const Columns& before, const Columns& now) {
  Columns kept;
  for (const Column& old : before) {
    const Column* column = Named(now, old.name);
    if (column == nullptr) return {};
    kept.push_back(old);
    kept.back().native = column->native;
    kept.back().chosen = column->chosen;
  }
  return kept;
}

}  // namespace

Definition Define(const Extractor& extractor, const Table& table, const Holdings& holdings) {
  if (table.columns.empty()) throw Error::Usage(table.name.Display() + " has no columns");
  Definition definition{extractor.description.empty() ? table.description : extractor.description,
                        table.name, ChooseColumns(extractor, table.columns)};
  if (!holdings.definition) return definition;

  const Columns& before = holdings.definition->columns;
  const Changes changes = Compare(before, definition.columns);
  if (changes.lines.empty()) return definition;
  if (extractor.on_schema_change == OnSchemaChange::kIgnore) {
    definition.columns = AsBefore(before, definition.columns);
    if (!definition.columns.empty()) return definition;
  } else if (extractor.on_schema_change == OnSchemaChange::kEvolve &&
             (!changes.lossy || extractor.truncate)) {
    return definition;
  }
  throw Error::Failed(
      fmt::format("the columns of {} differ from those at the target: {}", table.name.Display(),
                  Join(changes.lines, "; ")),
      changes.lossy ? "replace the target's rows with `--truncate --on-schema-change evolve`, or "
                      "choose another target_table"
                    : "accept the change with `on_schema_change: evolve`");
}

}  // namespace spile
