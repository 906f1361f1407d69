#pragma once

#include <string>
#include <vector>

#include "config/config.h"
#include "model/table.h"

namespace spile {

// The columns that `extractor` delivers when it reads `read`: those, twice with before images, and
// then the technical ones. Throws a usage error if two have the same name.
Columns LayOut(const Extractor& extractor, const Columns& read);

// Of a column of a layout.
std::string SourceNameOf(const Column& column);

// The source columns behind a layout, with the types that it gives them.
Columns SourceColumnsOf(const Columns& layout);

// Throws a usage error, at the name's origin, if it is not among `columns`.
size_t FindColumn(const Columns& columns, const ColumnName& wanted);

std::vector<std::string> KeyOf(const Columns& columns);

}  // namespace spile
