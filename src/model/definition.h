#pragma once

#include <string>

#include "base/json.h"
#include "model/table.h"

namespace spile {

// What an extractor delivers. Each change to it is a new schema version.
struct Definition {
  std::string description;
  TableName source;
  Columns columns;
};

// Its attributes in the table metadata, and back.
Json ToJson(const Definition& definition);
Definition DefinitionFromJson(const Json& json);

}  // namespace spile
