#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/type.h"

namespace spile {

struct TableName {
  std::string schema;  // Empty in a database that has none.
  std::string name;

  std::string Display() const { return schema.empty() ? name : schema + "." + name; }
  bool operator==(const TableName&) const = default;
};

struct Column {
  // What a column of the result holds: a source column's value, or a fact about the row.
  enum class Role { kValue, kBefore, kAfter, kRequest, kSequence, kOperation, kChangedAt };

  std::string name;
  std::string source_type;     // As the database spells it.
  int64_t source_type_id = 0;  // The database's own number for it, if it has one.
  Type native;                 // The exact counterpart of the source's type.
  Type type;                   // What is delivered: `native`, unless the user chose another.
  bool chosen = false;         // Whether the user chose `type`.
  int length = 0;              // The declared characters or digits; 0 if there is no limit.
  bool nullable = true;
  bool key = false;
  std::string description;
  Role role = Role::kValue;
};

using Columns = std::vector<Column>;

// A column that is in no table: one that a query computes, or that spile adds.
inline Column MakeColumn(std::string name, Type::Kind kind) {
  return {.name = std::move(name), .native = {kind}, .type = {kind}};
}

// Null if none has exactly this name.
inline const Column* Named(const Columns& columns, const std::string& name) {
  for (const Column& column : columns) {
    if (column.name == name) return &column;
  }
  return nullptr;
}

inline std::vector<std::string> NamesOf(const Columns& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

struct Table {
  TableName name;
  std::string description;
  Columns columns;
};

}  // namespace spile
