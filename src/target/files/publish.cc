#include "target/files/publish.h"

#include <nlohmann/json.hpp>

#include "base/checksum.h"
#include "base/error.h"
#include "base/log.h"
#include "target/files/names.h"

namespace spile {
namespace {

bool Holds(Store& store, const DataFile& file) {
  struct Summer final : Sink {
    void Write(std::string_view bytes) override { crc = Crc32(crc, bytes); }
    uint32_t crc = 0;
  } summer;
  return store.Size(file.path) == file.bytes && store.Read(file.path, summer) &&
         summer.crc == file.crc32;
}

void PublishFile(Store& store, const std::string& staged, const DataFile& file) {
  const Store::Moved moved = store.Move(staged, file.path);
  const std::string path = store.Location() + "/" + file.path;
  if (moved == Store::Moved::kTargetExists && store.Size(staged) && !Holds(store, file)) {
    throw Error::Failed(path + " is in the way, and spile did not write it",
                        "move that file away and run again");
  }
  if (moved == Store::Moved::kNoSource && !store.Size(file.path)) {
    log::Warn(path + " is committed but gone; unless a consumer took it, load the table again");
  }
}

}  // namespace

void Publish(Store& store, const Record& record) {
  const Request& request = record.request;
  auto staged = record.staged.begin();
  for (const DataFile& file : request.files) PublishFile(store, *staged++, file);
  for (const DataFile& file : request.reject_files) PublishFile(store, *staged++, file);
  for (const DataFile& file : request.superseded) {
    const std::optional<int64_t> size = store.Size(file.path);
    if (size == file.bytes) {
      store.Delete(file.path);
    } else if (size) {
      log::Warn(store.Location() + "/" + file.path + " is not as spile wrote it, so it was kept");
    }
  }
  if (!record.request_file.empty()) {
    store.PutIfAbsent(record.request_file, Dump({{"GlueRequest", ToJson(request)}}));
  }
  ClearStaging(store, request.number);
  Journal(store).MarkPublished(request.number);
}

void ClearStaging(Store& store, int64_t number) {
  for (const std::string& name : store.List(Names::kStagingFolder)) {
    // A run that has lost its lease can get here late, so it must leave later requests alone.
    if (Names::RequestOfStaged(name).value_or(number + 1) <= number) {
      store.Delete(std::string(Names::kStagingFolder) + "/" + name);
    }
  }
}

}  // namespace spile
