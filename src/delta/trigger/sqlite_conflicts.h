#pragma once

#include <string>
#include <vector>

#include "db/connection.h"
#include "source/sqlite_catalog.h"

namespace spile {

// For use in a trigger: one condition for the row id and for each unique index, which holds at
// least for the rows of the table that the row `new` would displace through it.
std::vector<std::string> ConflictsWithNew(Connection& connection, const SqliteTable& table);

}  // namespace spile
