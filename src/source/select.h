#pragma once

#include <string>
#include <vector>

#include "model/table.h"
#include "source/source.h"

namespace spile {

std::string QuoteTable(const TableName& name);

// `"a", "b"`.
std::string QuoteNames(const std::vector<std::string>& names);

// `select` with those of `conditions` that are not empty.
std::string Where(const std::string& select, std::vector<std::string> conditions);

// `select` with the condition `where`, once for each stretch of `key` between `bounds`, which
// ascend. The first and the last stretch are open-ended, so a wrong guess at a table's size cannot
// lose a row.
std::vector<Range> SplitAt(const std::string& select, const std::string& where,
                           const std::string& key, const std::vector<std::string>& bounds);

}  // namespace spile
