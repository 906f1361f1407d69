#include "engine/run.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>

#include "engine/job.h"

namespace spile {
namespace {

// A worker helps with a job that has ranges left before it opens the next, so that few snapshots
// are open at once. The last to leave a job ends it.
class Scheduler {
 public:
  Scheduler(Session& session, const std::vector<Extractor>& extractors, const RunOptions& options,
            RunObserver& observer)
      : session_(session),
        extractors_(extractors),
        options_(options),
        observer_(observer),
        outcomes_(extractors.size()) {}

  std::vector<Outcome> Run() {
    {
      std::vector<std::jthread> others;
      for (int i = 1; i < session_.budget().workers; ++i) others.emplace_back([this] { Work(); });
      Work();
    }
    return std::move(outcomes_);
  }

 private:
  struct Entry {
    size_t index;
    std::unique_ptr<Job> job;
    int workers = 1;
  };
  using Lock = std::unique_lock<std::mutex>;

  void Work() {
    Lock lock(mutex_);
    while (true) {
      auto entry =
          std::ranges::find_if(open_, [](const Entry& e) { return e.job->WantsWorkers(); });
      if (entry != open_.end()) {
        ++entry->workers;
      } else if (next_ < extractors_.size()) {
        entry = OpenNext(lock);
      } else if (opening_ > 0) {
        opened_.wait(lock);
        continue;
      } else {
        return;
      }
      lock.unlock();
      entry->job->Work();
      lock.lock();
      if (--entry->workers == 0) End(entry, lock);
    }
  }

  std::list<Entry>::iterator OpenNext(Lock& lock) {
    const size_t index = next_++;
    ++opening_;
    lock.unlock();
    auto job = std::make_unique<Job>(session_, extractors_[index], options_);
    lock.lock();
    --opening_;
    opened_.notify_all();
    observer_.Started(job->progress());
    return open_.insert(open_.end(), {index, std::move(job)});
  }

  void End(std::list<Entry>::iterator position, Lock& lock) {
    Entry entry = std::move(*position);
    open_.erase(position);
    lock.unlock();
    Outcome outcome = entry.job->End();
    entry.job.reset();
    lock.lock();
    observer_.Ended(outcome);
    outcomes_[entry.index] = std::move(outcome);
  }

  Session& session_;
  const std::vector<Extractor>& extractors_;
  const RunOptions& options_;
  RunObserver& observer_;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::list<Entry> open_;
  size_t next_ = 0;
  int opening_ = 0;
  std::vector<Outcome> outcomes_;
};

}  // namespace

std::vector<Outcome> Run(Session& session, const std::vector<Extractor>& extractors,
                         const RunOptions& options, RunObserver& observer) {
  return Scheduler(session, extractors, options, observer).Run();
}

}  // namespace spile
