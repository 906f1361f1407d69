#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/position.h"
#include "model/request.h"
#include "store/store.h"

namespace spile {

// The files that no request has superseded.
struct LiveFiles {
  int64_t since = 1;  // No earlier request has any.
  int64_t rows = 0;
  int schema_version = 0;  // Of the latest rows.
};

// How far extraction has got.
struct Progression {
  Position position;
  DataFile memory;  // Its path is empty if the position has none.
  std::optional<Instant> last_extraction;
  bool full_load_done = false;
};

// How a request ended, with all that is needed to publish it.
struct Record {
  Request request;
  std::string attempt;
  std::vector<std::string> staged;  // Of the request's files, then of its reject files.
  std::string request_file;         // Empty if none is to be written.
  LiveFiles live;                   // After this request.
  Progression progression;          // Likewise.
};

// One record for each request, numbered without gaps and never changed.
class Journal {
 public:
  explicit Journal(Store& store) : store_(store) {}

  struct End {
    std::optional<Record> last;
    bool published = true;  // Every record but the last always is.
  };
  // Takes the same few reads however long the journal is.
  End FindEnd();

  std::optional<Record> Find(int64_t number);
  // For a record that must exist.
  Record Get(int64_t number);

  // The commit. False if another attempt has ended the request of this number.
  bool Append(const Record& record);
  void MarkPublished(int64_t number);

 private:
  Store& store_;
};

}  // namespace spile
