#pragma once

#include <string>
#include <vector>

#include "db/connection.h"
#include "source/source.h"

namespace spile {

// As Source::Tables. `default_schema` takes the place of the search path, unless it is empty.
std::vector<TableEntry> ListPostgresTables(Connection& connection,
                                           const std::vector<std::string>& names,
                                           const std::string& default_schema);

Table DescribePostgresTable(Connection& connection, const TableName& name);

// Of a table with its partitions and children.
struct PostgresStorage {
  int64_t pages = 0;  // Of the largest; 0 unless all can be read by ranges of `ctid`.
  int64_t bytes = 0;
  int64_t estimated_rows = 0;
  // Whether one was rewritten since the snapshot was taken, which would then show it as empty.
  bool rewritten = false;
};

PostgresStorage MeasurePostgresTable(Connection& connection, const TableName& name);

}  // namespace spile
