#include "target/files/stored.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/checksum.h"
#include "base/error.h"

namespace spile {

std::string Versioned(const Json& object) {
  Json versioned = {{"FormatVersion", kFormatVersion}};
  versioned.update(object);
  return Dump(versioned);
}

bool ReadVersioned(Store& store, const std::string& key,
                   const std::function<void(const Json&)>& use) {
  const std::optional<std::string> text = store.Get(key);
  if (!text) return false;
  const std::string path = store.Location() + "/" + key;
  int64_t version = 0;
  try {
    const Json json = Json::parse(*text);
    version = json.at("FormatVersion");
    if (version <= kFormatVersion) {
      use(json);
      return true;
    }
  } catch (const std::exception& damage) {
    throw Error::Failed(path + " is damaged: " + damage.what(),
                        "restore the file from a backup, or load into a new target_table");
  }
  throw Error::Failed(
      fmt::format("{} has format version {}, which is newer than this spile's version {}", path,
                  version, kFormatVersion),
      "upgrade spile");
}

bool ReadChecked(Store& store, const DataFile& file, Sink& sink) {
  struct Summer final : Sink {
    explicit Summer(Sink& sink) : next(sink) {}
    void Write(std::string_view bytes) override {
      crc = Crc32(crc, bytes);
      next.Write(bytes);
    }
    Sink& next;
    uint32_t crc = 0;
  } summer(sink);
  return store.Read(file.path, summer) && summer.crc == file.crc32;
}

}  // namespace spile
