#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/connection.h"
#include "source/sqlite_catalog.h"

namespace spile {

// "old_1, old_2": a shadow table has the table's columns by their place, with no type, so that each
// value keeps its storage class.
std::string NumberedColumns(const std::string& prefix, size_t count);

// The CREATE statement of each trigger, by its name, as SQLite keeps it. They log to the table
// `name`, and note in `name`_doomed the rows that a REPLACE could remove: that fires no trigger.
std::map<std::string, std::string> SqliteTriggers(Connection& connection, const std::string& name,
                                                  const SqliteTable& table);

// A trigger of the user's that runs before those of `name` and can change the table or skip them,
// so that the log would be out of order or incomplete. Empty if there is none.
std::string FindInterferingTrigger(Connection& connection, const std::string& name,
                                   const std::string& table);

}  // namespace spile
