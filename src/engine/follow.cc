#include "engine/follow.h"

#include <fmt/format.h>

#include <chrono>
#include <map>
#include <thread>

#include "base/log.h"
#include "engine/activate.h"
#include "engine/status.h"

namespace spile {
namespace {

using Steady = std::chrono::steady_clock;
using Micros = std::chrono::microseconds;

struct Followed {
  const Extractor* extractor;
  bool has_run = false;
  bool recovered = false;
  std::optional<Steady::time_point> waiting_since;
  std::string trouble;  // The temporary error that it is waiting out.
};

bool IsEnough(const BatchOptions& batch, const Backlog& pending, Steady::duration waited) {
  if (!batch.bytes && !batch.rows && !batch.wait) return true;
  return pending.bytes >= batch.bytes.value_or(kNoLimit) ||
         pending.rows >= batch.rows.value_or(kNoLimit) ||
         std::max(std::chrono::duration_cast<Micros>(waited).count(), pending.age) >=
             batch.wait.value_or(kNoLimit);
}

class Follower final : public RunObserver {
 public:
  Follower(Session& session, const std::vector<Extractor>& extractors, const RunOptions& options,
           RunObserver& observer)
      : session_(session), options_(options), observer_(observer) {
    for (const Extractor& extractor : extractors) followed_[extractor.name] = {&extractor};
  }

  bool done() const { return followed_.empty() || session_.cancel().raised(); }

  void Poll() {
    std::vector<Extractor> first;
    std::vector<Extractor> later;
    for (auto& [name, followed] : followed_) {
      if (IsDue(followed)) (followed.has_run ? later : first).push_back(*followed.extractor);
    }
    if (!first.empty()) Run(session_, first, options_, *this);
    RunOptions usual = options_;
    usual.load.reset();
    if (!later.empty()) Run(session_, later, usual, *this);
  }

  void Started(const std::shared_ptr<const Progress>& progress) override {
    observer_.Started(progress);
  }

  void Ended(const Outcome& outcome) override {
    Followed& followed = followed_.at(outcome.extractor);
    const bool committed =
        outcome.request && outcome.request->status == Request::Status::kSucceeded;
    if (committed)
      followed = {.extractor = followed.extractor, .has_run = true, .recovered = outcome.settled};
    if (outcome.error && outcome.error->kind() == Error::Kind::kTemporary) {
      WaitOut(followed, *outcome.error);
      return observer_.Ended({.extractor = outcome.extractor});
    }
    const Extractor& extractor = *followed.extractor;
    if (outcome.error || (extractor.delta.type == DeltaOptions::kFull && !extractor.truncate)) {
      followed_.erase(outcome.extractor);
    }
    observer_.Ended(outcome);
  }

 private:
  static void WaitOut(Followed& followed, const Error& error) {
    followed.recovered = false;
    if (std::exchange(followed.trouble, error.what()) == error.what()) return;
    log::Warn(fmt::format("{}: {}; trying again", followed.extractor->name, error.what()));
  }

  // Asks the source before any request is begun, so that neither an idle poll nor a source that is
  // down leaves anything at the target.
  bool IsDue(Followed& followed) {
    const Extractor& extractor = *followed.extractor;
    try {
      if (!followed.recovered) Recover(session_, extractor);
      followed.recovered = true;
      if ((options_.load && !followed.has_run) || extractor.delta.type == DeltaOptions::kFull ||
          !session_.OpenTarget(extractor)->holdings().position.is_set()) {
        FindTable(session_.SourceOf(extractor.source), extractor.table, session_.cancel());
        return true;
      }
      const Backlog pending = MeasurePending(session_, extractor);
      followed.trouble.clear();
      const Steady::time_point now = Steady::now();
      followed.waiting_since =
          pending.rows == 0 ? std::nullopt : std::optional(followed.waiting_since.value_or(now));
      return pending.rows > 0 && IsEnough(extractor.batch, pending, now - *followed.waiting_since);
    } catch (const std::exception&) {
      const Error error = Error::Current();
      if (error.kind() == Error::Kind::kTemporary) WaitOut(followed, error);
      // A lasting error is left to a real run, which records it.
      return error.kind() == Error::Kind::kFailed || error.kind() == Error::Kind::kUsage;
    }
  }

  Session& session_;
  const RunOptions& options_;
  RunObserver& observer_;
  std::map<std::string, Followed> followed_;
};

}  // namespace

void Follow(Session& session, const std::vector<Extractor>& extractors, const RunOptions& options,
            int64_t interval, RunObserver& observer) {
  Follower follower(session, extractors, options, observer);
  while (!follower.done()) {
    const Steady::time_point next = Steady::now() + Micros(interval);
    follower.Poll();
    while (!follower.done() && Steady::now() < next) {
      std::this_thread::sleep_until(std::min(next, Steady::now() + std::chrono::milliseconds(50)));
    }
  }
}

}  // namespace spile
