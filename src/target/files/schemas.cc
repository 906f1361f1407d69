#include "target/files/schemas.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "target/files/stored.h"

namespace spile {
namespace {

Json CsvDialect(const FileOptions& files) {
  if (files.format != "csv") return {};
  return {{"Encoding", "UTF-8"},
          {"Header", files.header},
          {"Delimiter", std::string(1, files.delimiter)},
          {"Quote", "\""},
          {"Quoting", files.quote_all ? "all" : "minimal"},
          {"LineEnd", "\n"},
          {"Null", ""}};
}

}  // namespace

int Schemas::Latest(int known) {
  int latest = known;
  while (store_.Size(Names::SchemaRecord(latest + 1))) ++latest;
  std::string owner = extractor_;
  if (latest != 0) {
    ReadVersioned(store_, Names::SchemaRecord(latest),
                  [&](const Json& json) { owner = json.at("Extractor"); });
  }
  if (owner != extractor_) {
    throw Error::Usage(fmt::format("{} belongs to the extractor '{}'", store_.Location(), owner),
                       "choose another target_table (--target-table) or another target");
  }
  return latest;
}

Definition Schemas::Get(int version) {
  Definition definition;
  const std::string key = Names::SchemaRecord(version);
  if (!ReadVersioned(store_, key,
                     [&](const Json& json) { definition = DefinitionFromJson(json); })) {
    throw Error::Failed(store_.Location() + "/" + key + " is missing",
                        "copy " + names_.TableFile(version) + " there");
  }
  return definition;
}

void Schemas::RequireSameFormat(int version, const FileOptions& files) {
  std::string was;
  ReadVersioned(store_, Names::SchemaRecord(version), [&](const Json& json) {
    const Json& csv = json.at("Csv");
    if (json.at("Format").get<std::string>() != files.format) {
      was = json.at("Format");
    } else if (!csv.is_null() &&
               (csv.at("Header").get<bool>() != files.header ||
                csv.at("Delimiter").get<std::string>().at(0) != files.delimiter)) {
      was = "csv with another header or delimiter setting";
    }
  });
  if (was.empty()) return;
  throw Error::Usage(
      fmt::format("the files in {} are {}, and new ones would not read as one table with them",
                  store_.Location(), was),
      "replace them in a full or init load with --truncate, or choose another target_table");
}

int Schemas::Define(int latest, const Definition& definition, const FileOptions& files) {
  const auto text_for = [&](int version) {
    Json json = {
        {"GlueTable", target_table_}, {"Extractor", extractor_}, {"SchemaVersion", version}};
    json.update(ToJson(definition));
    json.update(
        {{"Format", files.format}, {"Compression", files.compression}, {"Csv", CsvDialect(files)}});
    return Versioned(json);
  };
  const bool unchanged = latest != 0 && store_.Get(Names::SchemaRecord(latest)) == text_for(latest);
  const int version = unchanged ? latest : latest + 1;
  const std::string key = Names::SchemaRecord(version);
  const std::string text = text_for(version);
  if (!unchanged && !store_.PutIfAbsent(key, text) && store_.Get(key) != text) {
    throw Error::Temporary("another run is activating " + store_.Location(), "run again");
  }
  if (!store_.Size(names_.TableFile(version))) store_.PutIfAbsent(names_.TableFile(version), text);
  return version;
}

}  // namespace spile
