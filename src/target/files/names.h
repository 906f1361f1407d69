#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace spile {

// Every key in a container.
class Names {
 public:
  static constexpr const char* kOwnFolder = "_spile";
  static constexpr const char* kStagingFolder = "_spile/staging";
  static constexpr const char* kMemoryFolder = "_spile/memory";
  static constexpr const char* kPublished = "_spile/published";
  static constexpr const char* kDataFolder = "data";

  // Throws a usage error if no file could be named after `target_table`.
  explicit Names(const std::string& target_table);

  // The container's own name: the target table's, made safe for a path in a way that can be undone.
  const std::string& container() const { return name_; }

  std::string TableFile(int version) const;
  std::string RequestFile(int64_t request) const;
  // Without `package` for the only file of a request.
  std::string DataFile(int64_t request, std::optional<int64_t> package,
                       const std::string& extension) const;
  std::string RejectFile(int64_t request, int64_t package) const;
  // Whether a name in the container or its data folder is one that spile gives to a request's file.
  bool BelongsToARequest(const std::string& name) const;

  static std::string JournalRecord(int64_t request);
  static std::string SchemaRecord(int version);
  // Part 0 describes the attempt; the others are its packages.
  static std::string Staged(int64_t request, const std::string& attempt, int64_t part);
  static std::string Memory(int64_t request, const std::string& attempt);
  // Of a name in the staging or memory folder; nothing if spile did not make it.
  static std::optional<int64_t> RequestOfStaged(const std::string& name);

 private:
  std::string name_;
};

}  // namespace spile
