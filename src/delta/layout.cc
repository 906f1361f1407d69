#include "delta/layout.h"

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

namespace spile {
namespace {

using Role = Column::Role;

constexpr std::string_view kBeforeEnding = "_OLD";
constexpr std::string_view kAfterEnding = "_NEW";

void AddTechnical(Columns& layout, const std::string& name, Role role, Type::Kind kind,
                  const char* description) {
  if (name.empty()) return;
  // Many readers fold the case of names.
  for (const Column& other : layout) {
    if (ToLower(other.name) != ToLower(name)) continue;
    throw Error::Usage("the column '" + other.name + "' has the name of one that spile adds",
                       "rename spile's under `technical_columns:`");
  }
  Column& column = layout.emplace_back(MakeColumn(name, kind));
  column.nullable = role == Role::kChangedAt;
  column.description = description;
  column.role = role;
}

}  // namespace

Columns LayOut(const Extractor& extractor, const Columns& read) {
  if (extractor.delta.type == DeltaOptions::kFull) return read;
  const bool triggers = extractor.delta.type == DeltaOptions::kTrigger;
  Columns layout;
  const auto add = [&](const Column& column, std::string_view ending, Role role) {
    Column& added = layout.emplace_back(column);
    added.name += ending;
    added.nullable = true;  // A `T` row has no values.
    added.role = role;
  };
  for (const Column& column : read) {
    if (extractor.delta.before_images) {
      add(column, kBeforeEnding, Role::kBefore);
      add(column, kAfterEnding, Role::kAfter);
    } else {
      add(column, "", Role::kValue);
    }
  }
  const TechnicalColumns& names = extractor.technical_columns;
  AddTechnical(layout, names.request, Role::kRequest, Type::kInt64, "The request's number");
  AddTechnical(layout, names.sequence, Role::kSequence, Type::kInt64, "Order within the request");
  AddTechnical(layout, names.operation, Role::kOperation, Type::kText,
               "L loaded, I inserted, U updated, D deleted, T forget all earlier rows");
  AddTechnical(layout, triggers ? names.changed_at : "", Role::kChangedAt, Type::kTimestampTz,
               "When the source made the change");
  return layout;
}

std::string SourceNameOf(const Column& column) {
  const bool is_image = column.role == Role::kBefore || column.role == Role::kAfter;
  static_assert(kBeforeEnding.size() == kAfterEnding.size());
  return column.name.substr(0, column.name.size() - (is_image ? kAfterEnding.size() : 0));
}

Columns SourceColumnsOf(const Columns& layout) {
  Columns read;
  for (const Column& column : layout) {
    if (column.role != Role::kValue && column.role != Role::kAfter) continue;
    Column& added = read.emplace_back(column);
    added.name = SourceNameOf(column);
    added.role = Role::kValue;
  }
  return read;
}

size_t FindColumn(const Columns& columns, const ColumnName& wanted) {
  try {
    return FindName(wanted.name, NamesOf(columns), "column");
  } catch (const Error& error) {
    throw error.At(wanted.origin);
  }
}

std::vector<std::string> KeyOf(const Columns& columns) {
  std::vector<std::string> key;
  for (const Column& column : columns) {
    if (column.key) key.push_back(column.name);
  }
  return key;
}

}  // namespace spile
