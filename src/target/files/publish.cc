#include "target/files/publish.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "base/units.h"
#include "target/files/names.h"
#include "target/files/stored.h"

namespace spile {
namespace {

bool Holds(Store& store, const DataFile& file) {
  struct Nowhere final : Sink {
    void Write(std::string_view /*bytes*/) override {}
  } nowhere;
  return store.Size(file.path) == file.bytes && ReadChecked(store, file, nowhere);
}

// Reading every old file again would double the cost of replacing them, so large ones go by size.
bool LooksUnchanged(Store& store, const DataFile& file) {
  return file.bytes <= kMiB ? Holds(store, file) : store.Size(file.path) == file.bytes;
}

// Deletes what requests up to `number` have left in `folder`, but for the key `kept`.
void Clear(Store& store, const std::string& folder, int64_t number, const std::string& kept = {}) {
  for (const std::string& name : store.List(folder)) {
    // A run that has lost its lease can get here late, so it must leave later requests alone.
    const std::string key = folder + "/" + name;
    if (Names::RequestOfStaged(name).value_or(number + 1) <= number && key != kept)
      store.Delete(key);
  }
}

// False if the file is gone.
bool PublishFile(Store& store, const std::string& staged, const DataFile& file) {
  const Store::Moved moved = store.Move(staged, file.path);
  const std::string path = store.Location() + "/" + file.path;
  if (moved == Store::Moved::kTargetExists && store.Size(staged) && !Holds(store, file)) {
    throw Error::Failed(path + " is in the way, and spile did not write it",
                        "move that file away and run again");
  }
  if (moved != Store::Moved::kNoSource || store.Size(file.path)) return true;
  log::Warn(path + " is committed but gone; unless a consumer took it, load the table again");
  return false;
}

}  // namespace

void Publish(Store& store, const Record& record) {
  const Request& request = record.request;
  auto staged = record.staged.begin();
  bool whole = true;
  for (const DataFile& file : request.files) whole &= PublishFile(store, *staged++, file);
  for (const DataFile& file : request.reject_files) PublishFile(store, *staged++, file);
  for (const DataFile& file : request.superseded) {
    if (whole && LooksUnchanged(store, file)) {
      store.Delete(file.path);
    } else if (store.Size(file.path)) {
      log::Warn(store.Location() + "/" + file.path + " was kept: " +
                (whole ? "it is not as spile wrote it" : "what replaces it is not complete"));
    }
  }
  if (!record.request_file.empty()) {
    store.PutIfAbsent(record.request_file, Dump({{"GlueRequest", ToJson(request)}}));
  }
  Clear(store, Names::kStagingFolder, request.number);
  Clear(store, Names::kMemoryFolder, request.number, record.progression.memory.path);
  Journal(store).MarkPublished(request.number);
}

}  // namespace spile
