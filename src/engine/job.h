#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/extraction.h"
#include "engine/run.h"

namespace spile {

// A request of `extractor` that starts now.
Request NewRequest(const Session& session, const Extractor& extractor, const RunOptions& options);

// One request of one extractor. Nothing here throws: the first error stops the job's workers and
// comes out of End.
class Job {
 public:
  // Takes the lease and the snapshot, and plans the tasks. The arguments must outlive the job.
  Job(Session& session, const Extractor& extractor, const RunOptions& options);

  std::shared_ptr<const Progress> progress() const { return progress_; }
  bool WantsWorkers() const;

  // Takes tasks until none is left. Threads may call it together.
  void Work();
  // Commits, or records why not. Call it once no thread is in Work.
  Outcome End();

 private:
  void Open();
  std::unique_ptr<Reader> TryOpenReader();
  void DoTasks(Reader& reader);
  void SetPosition();
  bool Acknowledge();
  // Keeps the exception in flight, if it is the first.
  void Fail();

  Session& session_;
  const Extractor& extractor_;
  const RunOptions& options_;
  Cancel cancel_;
  const std::shared_ptr<Progress> progress_;

  std::optional<Extraction> extraction_;
  std::unique_ptr<Load> load_;
  Extraction::Plan plan_;
  Shaper::Shared shaping_;
  std::atomic<size_t> next_task_ = 0;
  std::atomic<bool> refuses_readers_ = false;

  std::mutex mutex_;  // For all below.
  Request request_;
  size_t tasks_done_ = 0;
  std::optional<Error> error_;
};

}  // namespace spile
