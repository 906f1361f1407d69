#include "target/files/journal.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "target/files/names.h"
#include "target/files/stored.h"

namespace spile {
namespace {

// The key of the variant of an extractor that names none.
constexpr const char* kOnlyVariant = "";

Json ProgressionToJson(const Progression& progression) {
  const auto& [position, memory, last_extraction, full_load_done] = progression;
  return {{"Position", position.shown ? Json(*position.shown) : Json()},
          {"State", position.state.empty() ? Json() : Json::parse(position.state)},
          {"Memory", {{"Path", memory.path}, {"Bytes", memory.bytes}, {"Crc32", memory.crc32}}},
          {"LastExtraction", last_extraction ? Json(*last_extraction) : Json()},
          {"FullLoadDone", full_load_done}};
}

Progression ProgressionFromJson(const Json& json) {
  const Json& memory = json.at("Memory");
  Progression progression{.memory = {.path = memory.at("Path"),
                                     .bytes = memory.at("Bytes"),
                                     .crc32 = memory.at("Crc32")},
                          .full_load_done = json.at("FullLoadDone")};
  if (const Json& shown = json.at("Position"); !shown.is_null())
    progression.position.shown = shown.get<std::string>();
  if (const Json& state = json.at("State"); !state.is_null())
    progression.position.state = state.dump();
  if (const Json& last = json.at("LastExtraction"); !last.is_null())
    progression.last_extraction = last.get<Instant>();
  return progression;
}

}  // namespace

Journal::End Journal::FindEnd() {
  int64_t published = 0;
  ReadVersioned(store_, Names::kPublished,
                [&](const Json& json) { published = json.at("Request"); });
  int64_t last = published;
  while (store_.Size(Names::JournalRecord(last + 1))) ++last;
  if (last == 0) return {};
  return {Get(last), last == published};
}

std::optional<Record> Journal::Find(int64_t number) {
  std::optional<Record> found;
  ReadVersioned(store_, Names::JournalRecord(number), [&](const Json& json) {
    const Json& live = json.at("Live");
    found = {.request = RequestFromJson(json.at("Request")),
             .attempt = json.at("Attempt"),
             .staged = json.at("Staged"),
             .request_file = json.at("RequestFile"),
             .live = {live.at("Since"), live.at("Rows"), live.at("SchemaVersion")},
             .progression = ProgressionFromJson(json.at("Variants").at(kOnlyVariant))};
    const Request& request = found->request;
    if (request.number != number ||
        found->staged.size() != request.files.size() + request.reject_files.size()) {
      throw Error::Failed("it contradicts itself");
    }
  });
  return found;
}

Record Journal::Get(int64_t number) {
  if (auto record = Find(number)) return std::move(*record);
  throw Error::Failed(store_.Location() + "/" + Names::JournalRecord(number) + " is missing",
                      "restore the file from a backup, or load into a new target_table");
}

bool Journal::Append(const Record& record) {
  const std::string key = Names::JournalRecord(record.request.number);
  const LiveFiles& live = record.live;
  const std::string text = Versioned(
      {{"Attempt", record.attempt},
       {"Request", ToJson(record.request)},
       {"Staged", record.staged},
       {"RequestFile", record.request_file},
       {"Live",
        {{"Since", live.since}, {"Rows", live.rows}, {"SchemaVersion", live.schema_version}}},
       {"Variants", Json::object({{kOnlyVariant, ProgressionToJson(record.progression)}})}});
  // A store that retried after a lost reply finds the key taken by this very record.
  return store_.PutIfAbsent(key, text) || store_.Get(key) == text;
}

void Journal::MarkPublished(int64_t number) {
  store_.Put(Names::kPublished, Versioned({{"Request", number}}));
}

}  // namespace spile
