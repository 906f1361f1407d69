#include "engine/job.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "engine/bad_values.h"

namespace spile {
namespace {

const std::string& UserName() {
  static const std::string kName = [] {
    const passwd* user = getpwuid(geteuid());
    return user != nullptr ? user->pw_name : std::to_string(geteuid());
  }();
  return kName;
}

}  // namespace

Request NewRequest(const Session& session, const Extractor& extractor, const RunOptions& options) {
  return {.extractor = extractor.name,
          .target_table = extractor.target_table,
          .user = UserName(),
          .job_name = options.job_name,
          .job_id = options.job_id.empty() ? RandomId(16) : options.job_id,
          .start = session.clock().Now(),
          .delta_type = extractor.delta.GlueName()};
}

Job::Job(Session& session, const Extractor& extractor, const RunOptions& options)
    : session_(session),
      extractor_(extractor),
      options_(options),
      cancel_(&session.cancel()),
      progress_(std::make_shared<Progress>(extractor.name)),
      request_(NewRequest(session, extractor, options)) {
  try {
    Open();
  } catch (const std::exception&) {
    Fail();
  }
}

void Job::Open() {
  using enum Request::LoadType;
  cancel_.Check();
  Extraction& extraction = extraction_.emplace(session_, extractor_, cancel_);
  Target& target = extraction.target();
  // A mistake in the config must not leave an empty container behind, nor a request that failed
  // before there was ever a position. After that, every failure is recorded where consumers look.
  const bool has_delta = extractor_.delta.type != DeltaOptions::kFull;
  if (!target.IsActivated() || (has_delta && !extraction.holdings().position.is_set())) {
    extraction.Examine(extraction.ChooseLoad(options_.load), {});
    extraction.RequireHealth();
    extraction.RequireReadable();
  }
  extraction.Acquire();
  const Request::LoadType load = request_.load_type = extraction.ChooseLoad(options_.load);
  request_.truncate = extractor_.truncate && (load == kInit || load == kRepair);
  if (options_.stand_at) extraction.delta().StandAt(*options_.stand_at);
  load_ = target.Begin(request_);

  extraction.delta().Settle();
  extraction.Examine(load, {session_.budget().workers, options_.range_bytes});
  Extraction::Plan plan = extraction.MakePlan();
  target.Define(extraction.definition());
  if (const int64_t rows = extraction.holdings().rows;
      rows > 0 && !has_delta && !request_.truncate) {
    log::Note(fmt::format(
        "{}: this load appends to {} from earlier requests; `truncate: true` (--truncate) replaces "
        "them",
        extractor_.name, Count(rows, "row")));
  }
  if (load == kInit || load == kRepair)
    progress_->estimated_rows = extraction.snapshot().estimated_rows();
  shaping_.layout = extraction.definition().columns;
  shaping_.request = request_.number;
  shaping_.next_sequence = plan.starts_again ? 2 : 1;
  refuses_readers_ = !extraction.snapshot().is_shared();
  plan_ = std::move(plan);
}

bool Job::WantsWorkers() const {
  return next_task_ < plan_.tasks.size() && !refuses_readers_ && !cancel_.raised();
}

void Job::Work() {
  if (next_task_ >= plan_.tasks.size()) return;
  try {
    if (const auto reader = TryOpenReader()) DoTasks(*reader);
  } catch (const std::exception&) {
    Fail();
  }
}

// The workers that did get in read everything, so this one is only missed for speed.
std::unique_ptr<Reader> Job::TryOpenReader() {
  try {
    return extraction_->snapshot().OpenReader();
  } catch (const Error& error) {
    cancel_.Check();
    if (!refuses_readers_.exchange(true)) {
      log::Warn(fmt::format("{}: going on with fewer workers: {}", extractor_.name, error.what()));
    }
    return nullptr;
  }
}

void Job::DoTasks(Reader& reader) {
  const auto writer = load_->OpenWriter(session_.budget().writer_memory);
  BadValuePolicy policy(extractor_.on_bad_value, extraction_->definition(), *writer);
  int64_t transferred = 0;
  Shaper shaper(shaping_, [&](Batch& batch) {
    cancel_.Check();
    progress_->rows += batch.rows;
    policy.Apply(batch);
    writer->Write(batch);
    transferred += batch.rows;
  });
  size_t done = 0;
  for (size_t i = 0; (i = next_task_++) < plan_.tasks.size(); ++done) {
    if (i == 0 && plan_.starts_again) shaper.Forget(1);
    plan_.tasks[i](reader, shaper);
  }
  writer->Close();
  const std::scoped_lock lock(mutex_);
  policy.AddCountsTo(request_);
  request_.lines_transferred += transferred;
  tasks_done_ += done;
}

void Job::Fail() {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = Error::Current();
  cancel_.Raise();
}

void Job::SetPosition() {
  try {
    if (tasks_done_ != plan_.tasks.size()) throw Error::Failed("a range was left unread");
    Delta& delta = extraction_->delta();
    if (const auto position = delta.Finish()) load_->SetPosition(*position, delta.memory());
  } catch (const std::exception&) {
    Fail();
  }
}

// The request stands whatever happens here: the next run does the same first.
bool Job::Acknowledge() {
  try {
    extraction_->delta().Acknowledge();
    return true;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kCancelled) {
      log::Warn(fmt::format("{}: the shadow table keeps its delivered rows for now: {}",
                            extractor_.name, error.what()));
    }
    return false;
  }
}

Outcome Job::End() {
  if (!load_) return {extractor_.name, std::nullopt, error_};
  extraction_->CloseSnapshot();
  if (!error_) SetPosition();
  request_.lines_read = progress_->rows;
  request_.status = Request::Status::kSucceeded;
  if (error_) {
    const bool cancelled = error_->kind() == Error::Kind::kCancelled;
    request_.status = cancelled ? Request::Status::kDied : Request::Status::kError;
    request_.error = HideCredentials(error_->what());
    request_.hint = error_->hint();
    // A usage error promises that nothing was touched, and this request is on record.
    if (error_->kind() == Error::Kind::kUsage)
      error_ = Error::Failed(error_->what(), error_->hint());
  }
  try {
    load_->End(request_);
  } catch (const std::exception&) {
    if (error_) log::Warn(std::string("cannot record the failure: ") + Error::Current().what());
    Fail();
  }
  const bool settled = !error_ && Acknowledge();
  // The load sets the time when it has recorded the end.
  return {extractor_.name, request_.finish != 0 ? std::optional(request_) : std::nullopt, error_,
          settled};
}

}  // namespace spile
