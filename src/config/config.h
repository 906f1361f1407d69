#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/endpoint.h"
#include "model/file_options.h"
#include "model/type.h"

namespace spile {

struct NamedConnection {
  std::string name;
  // Reads its secrets, so that only those of connections in use have to be there.
  std::function<Endpoint()> resolve;
};

// A column as the user names it. `origin` is where, for messages: "spile.yaml:12" or a flag.
struct ColumnName {
  std::string name;
  std::string origin;
};

struct TypeChoice {
  ColumnName column;
  Type type;
};

enum class OnBadValue { kFail, kSetNull, kReject };
enum class OnSchemaChange { kEvolve, kStop, kIgnore };

struct Extractor {
  std::string name;
  std::string origin;  // Where it is defined, if in a file.
  std::string description;
  std::string group;
  NamedConnection source;
  NamedConnection target;
  std::string table;
  std::string target_table;
  bool truncate = false;
  FileOptions files;
  std::vector<TypeChoice> types;
  std::vector<ColumnName> key;
  OnBadValue on_bad_value = OnBadValue::kFail;
  OnSchemaChange on_schema_change = OnSchemaChange::kEvolve;
};

// The extractors of a spile.yaml, in its order. Throws a usage error that names the line.
std::vector<Extractor> LoadConfig(const std::string& path);

// `url` with a relative path in it taken from the folder `base` (empty: the current one).
Secret ResolveUrl(const std::string& url, const std::string& base);

}  // namespace spile
