#pragma once

#include <memory>

#include "db/sqlite.h"
#include "source/source.h"

namespace spile {

// A range may select one more column than is read: the row id, by which bad values are then named.
std::unique_ptr<Reader> MakeSqliteReader(std::shared_ptr<SqliteConnection> connection);

}  // namespace spile
