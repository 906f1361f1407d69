#include "source/sqlite_catalog.h"

#include <algorithm>
#include <map>

namespace spile {
namespace {

// SQLite enforces no declared type, so this is what the declaration promises, and the reader checks
// each value against it. The words are tried in the order of the rules for a column's affinity.
void ReadDeclaration(Column& column) {
  const std::string declared = ToLower(column.source_type);
  const auto has = [&](std::string_view word) { return declared.find(word) != std::string::npos; };
  const size_t open = std::min(declared.find('('), declared.size());
  const std::string name(Trim(declared.substr(0, open)));
  std::vector<int> numbers;
  if (declared.ends_with(')') && open < declared.size()) {
    for (const auto& number : Split(declared.substr(open + 1, declared.size() - open - 2), ',')) {
      numbers.push_back(std::clamp<int64_t>(ToInteger(Trim(number)).value_or(0), 0, 1'000'000'000));
    }
  }
  numbers.resize(2);

  static const std::map<std::string, Type::Kind> kByName = {
      {"bool", Type::kBool},
      {"boolean", Type::kBool},
      {"date", Type::kDate},
      {"time", Type::kTime},
      {"datetime", Type::kTimestamp},
      {"timestamp", Type::kTimestamp},
      {"timestamptz", Type::kTimestampTz},
      {"timestamp with time zone", Type::kTimestampTz},
      {"binary", Type::kBytes},
      {"varbinary", Type::kBytes},
      {"bytea", Type::kBytes}};
  if (has("int") && name != "interval" && name != "point") {
    column.native = {Type::kInt64};
  } else if (has("char") || has("clob") || has("text")) {
    column.length = numbers[0];
  } else if (has("blob")) {
    column.native = {Type::kBytes};
  } else if (has("real") || has("floa") || has("doub")) {
    column.native = {Type::kFloat64};
  } else if (name == "decimal" || name == "numeric" || name == "dec" || name == "number") {
    column.native = Type::Numeric(numbers[0], numbers[1]);
    column.length = column.native.precision;
  } else if (kByName.contains(name)) {
    column.native = {kByName.at(name)};
  }
  column.type = column.native;
}

}  // namespace

std::vector<TableEntry> ListSqliteTables(Connection& connection,
                                         const std::vector<std::string>& names) {
  const std::string sql =
      "select name, type = 'view', type = 'shadow' or name glob 'spile_*_????????????*' "
      "from pragma_table_list where schema = 'main' ";
  SqlRows rows;
  if (names.empty()) rows = connection.Query(sql + "and name not glob 'sqlite_*' order by name");
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) continue;
    for (SqlRow& row : connection.Query(sql + "and arg = $1 and name = $1", {*name})) {
      rows.push_back(std::move(row));
    }
  }
  std::vector<TableEntry> tables;
  for (const SqlRow& row : rows) {
    tables.push_back({.name = {"", row.Text(0)},
                      .is_default = true,
                      .is_view = row.Bool(1),
                      .is_part = row.Bool(2)});
  }
  return tables;
}

SqliteTable DescribeSqliteTable(Connection& connection, const TableName& name) {
  const SqlRows kind =
      connection.Query("select type = 'table', wr from pragma_table_list($1)", {name.name});
  if (kind.empty()) throw Error::Failed("the table " + name.name + " is gone");
  SqliteTable described{.table = {.name = name}};
  std::map<int64_t, std::string> key;
  std::vector<std::string> row_ids = {"rowid", "_rowid_", "oid"};
  // Hidden 1 marks a virtual table's arguments; 2 and 3 mark generated columns, which hold data.
  for (const SqlRow& row : connection.Query(
           R"(select name, type, "notnull", pk from pragma_table_xinfo($1) where hidden <> 1)",
           {name.name})) {
    Column column{.name = row.Text(0),
                  .source_type = row.Text(1),
                  .nullable = !row.Bool(2),
                  .key = row.Integer(3) != 0};
    ReadDeclaration(column);
    if (column.key) key[row.Integer(3)] = column.name;
    std::erase(row_ids, ToLower(column.name));
    described.table.columns.push_back(std::move(column));
  }
  if (kind[0].Bool(0) && kind[0].Bool(1)) {
    for (const auto& [place, column] : key) described.clustered_by.push_back(column);
  } else if (kind[0].Bool(0) && !row_ids.empty()) {
    described.row_id = row_ids[0];
  }
  return described;
}

}  // namespace spile
