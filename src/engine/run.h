#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "model/request.h"

namespace spile {

struct RunOptions {
  std::optional<Request::LoadType> load;  // By default, what each extractor's position calls for.
  std::optional<std::string> stand_at;    // The position of an init-only load, if not the present.
  std::string job_name;
  std::string job_id;
  int64_t range_bytes = SplitOptions{}.range_bytes;
};

struct Progress {
  std::string extractor;
  int64_t estimated_rows = 0;  // 0 if unknown.
  std::atomic<int64_t> rows = 0;
};

// What became of one extractor. It has a request, an error, or both; or neither, if it will be
// tried again.
struct Outcome {
  std::string extractor;
  std::optional<Request> request;
  std::optional<Error> error;
  bool settled = true;  // Whether the source, too, has been told of the commit.
};

// Told from the workers' threads, one call at a time.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  virtual void Started(const std::shared_ptr<const Progress>& /*progress*/) {}
  virtual void Ended(const Outcome& /*outcome*/) {}
};

// Runs one request of each extractor, all on the same workers; one that fails stops no other.
// The outcomes are in the order of `extractors`.
std::vector<Outcome> Run(Session& session, const std::vector<Extractor>& extractors,
                         const RunOptions& options, RunObserver& observer);

}  // namespace spile
