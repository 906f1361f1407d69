#pragma once

#include <string>
#include <vector>

#include "db/connection.h"
#include "source/source.h"

namespace spile {

// As Source::Tables.
std::vector<TableEntry> ListSqliteTables(Connection& connection,
                                         const std::vector<std::string>& names);

struct SqliteTable {
  Table table;
  std::string row_id;  // A name for the row id that no column hides; empty if there is none.
  std::vector<std::string> clustered_by;  // The key of a table WITHOUT ROWID, in its order.
};

SqliteTable DescribeSqliteTable(Connection& connection, const TableName& name);

}  // namespace spile
