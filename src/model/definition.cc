#include "model/definition.h"

#include <nlohmann/json.hpp>

#include "base/names.h"

namespace spile {
namespace {

// In the order of Column::Role.
const std::vector<std::string> kRoles = {"value",    "before",    "after",     "request",
                                         "sequence", "operation", "changed_at"};

}  // namespace

Json ToJson(const Definition& definition) {
  Json columns = Json::array();
  for (const Column& column : definition.columns) {
    const bool decimal = column.type.kind == Type::kDecimal;
    const int length = decimal ? column.type.precision : column.length;
    columns.push_back({{"Name", column.name},
                       {"SourceType", column.source_type},
                       {"TargetType", column.type.Name()},
                       {"Length", length == 0 ? Json() : Json(length)},
                       {"Decimals", decimal ? Json(column.type.scale) : Json()},
                       {"Key", column.key},
                       {"Nullable", column.nullable},
                       {"Description", column.description},
                       {"Role", kRoles[static_cast<size_t>(column.role)]}});
  }
  return {{"Description", definition.description},
          {"SourceSchema", definition.source.schema},
          {"SourceTable", definition.source.name},
          {"Columns", std::move(columns)}};
}

Definition DefinitionFromJson(const Json& json) {
  Definition definition{.description = json.at("Description"),
                        .source = {json.at("SourceSchema"), json.at("SourceTable")}};
  for (const Json& column : json.at("Columns")) {
    const Type type = Type::Parse(column.at("TargetType").get<std::string>());
    const Json& length = column.at("Length");
    definition.columns.push_back({.name = column.at("Name"),
                                  .source_type = column.at("SourceType"),
                                  .native = type,
                                  .type = type,
                                  .length = length.is_null() ? 0 : length.get<int>(),
                                  .nullable = column.at("Nullable"),
                                  .key = column.at("Key"),
                                  .description = column.at("Description"),
                                  .role = static_cast<Column::Role>(FindName(
                                      column.at("Role").get<std::string>(), kRoles, "role"))});
  }
  return definition;
}

}  // namespace spile
