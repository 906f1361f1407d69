#pragma once

#include <functional>
#include <optional>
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

// One entry of a delta's `column`.
struct StampColumn {
  ColumnName column;
  std::optional<ColumnName> time;  // If `column` is a date, and the time of day has its own.
};

struct DeltaOptions {
  enum Type { kFull, kDate, kTimestamp, kIncreasing, kValue, kTrigger };

  Type type = kFull;
  std::vector<StampColumn> columns;  // The first that is set counts.
  std::optional<int64_t> lookback;   // Microseconds.
  std::string time_zone;
  bool before_images = false;
  std::string base_table;  // That carries the triggers of a view.

  // As `type:` spells it, and as a request file does.
  std::string Name() const;
  std::string GlueName() const;
  // Such as "AEDAT, ERDAT+ERZET".
  std::string ColumnNames() const;
};

// The names of the columns that a delta adds. An empty one is left out.
struct TechnicalColumns {
  std::string request = "_request";
  std::string sequence = "_seq";
  std::string operation = "_op";
  std::string changed_at = "_changed_at";
};

// A continuous run holds changes back until the first of these is reached.
struct BatchOptions {
  std::optional<int64_t> bytes;
  std::optional<int64_t> rows;
  std::optional<int64_t> wait;  // Microseconds.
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
  DeltaOptions delta;
  bool truncate = false;
  TechnicalColumns technical_columns;
  BatchOptions batch;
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
