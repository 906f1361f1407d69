#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/sink.h"

namespace spile {

// An object being written. Until Finish returns, what its key holds is undefined; destroying the
// upload before then abandons it.
class Upload : public Sink {
 public:
  virtual void Finish() = 0;
};

// Exclusive for as long as it lives, and never longer than its process.
class Lease {
 public:
  virtual ~Lease() = default;
};

// Bytes under keys, which are paths separated by `/`. Any thread may call any method.
//
// A call that throws may or may not have taken effect. Put and PutIfAbsent are barriers: they
// survive a power cut once they return, and never survive without the calls that returned earlier.
class Store {
 public:
  enum class Moved { kYes, kNoSource, kTargetExists };

  virtual ~Store() = default;

  // Where the keys are, for people. It holds no credential.
  virtual std::string Location() const = 0;

  virtual std::optional<std::string> Get(const std::string& key) = 0;
  // Streams an object of any size. False if there is none.
  virtual bool Read(const std::string& key, Sink& sink) = 0;
  virtual std::optional<int64_t> Size(const std::string& key) = 0;
  // The names of the objects directly in `folder` (empty for the root), sorted.
  virtual std::vector<std::string> List(const std::string& folder) = 0;

  // Readers see the whole object or what was there before.
  virtual void Put(const std::string& key, std::string_view bytes) = 0;
  // False, with nothing changed, if the key exists. Of callers that race, one wins.
  virtual bool PutIfAbsent(const std::string& key, std::string_view bytes) = 0;
  // For a key that nobody else uses or reads yet.
  virtual std::unique_ptr<Upload> Create(const std::string& key) = 0;
  // Never replaces `to`, which appears whole. If interrupted, it can leave both keys.
  virtual Moved Move(const std::string& from, const std::string& to) = 0;
  // A key that does not exist is no error.
  virtual void Delete(const std::string& key) = 0;
  // Makes an empty folder visible, where the store has folders.
  virtual void MakeFolder(const std::string& folder) = 0;

  // The store's one lease, or null if somebody holds it.
  virtual std::unique_ptr<Lease> TryLease() = 0;
  // Throws if this user could not write here. Leaves nothing behind.
  virtual void CheckWritable() = 0;
};

struct StoreAddress {
  std::string url;      // A URL, or the absolute path of a folder.
  std::string folder;   // The one below `url` that is the root of all keys.
  std::string scratch;  // The folder among the keys where the store may keep things of its own.
};

// Touches nothing yet. Throws a usage error for a URL that names no store.
std::unique_ptr<Store> OpenStore(const StoreAddress& address);

}  // namespace spile
