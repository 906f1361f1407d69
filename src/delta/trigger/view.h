#pragma once

#include <string>

#include "delta/delta.h"

namespace spile {

// Throws a usage error unless `columns` of `view` have the key of `base`, and it is unique there.
void CheckViewKey(Connection& connection, const TableName& view, const Columns& columns,
                  const Table& base, bool look_at_rows);

// Delivers, for each key in the query `touches` (see Capture::Touches), the view's row as it now
// is, or `D` if there is none. `columns` outlive the task.
Task DrainThroughView(const TableName& view, const Columns& columns, const std::string& touches);

// Delivers the rows of a query that has the columns of Changes.
Task DrainQuery(std::string sql, const Columns& columns);

}  // namespace spile
