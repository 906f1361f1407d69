#include "engine/job.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "engine/activate.h"
#include "engine/bad_values.h"
#include "engine/define.h"

namespace spile {
namespace {

const std::string& UserName() {
  static const std::string name = [] {
    const passwd* user = getpwuid(geteuid());
    return user != nullptr ? user->pw_name : std::to_string(geteuid());
  }();
  return name;
}

}  // namespace

Job::Job(Session& session, const Extractor& extractor, const RunOptions& options)
    : session_(session),
      extractor_(extractor),
      options_(options),
      cancel_(&session.cancel()),
      progress_(std::make_shared<Progress>(extractor.name)) {
  request_.extractor = extractor.name;
  request_.target_table = extractor.target_table;
  request_.user = UserName();
  request_.job_name = options.job_name;
  request_.job_id = options.job_id;
  request_.start = session.clock().Now();
  request_.truncate = extractor.truncate;
  try {
    Open();
  } catch (const std::exception&) {
    Fail();
  }
}

void Job::Open() {
  cancel_.Check();
  Source& source = session_.SourceOf(extractor_.source);
  target_ = session_.OpenTarget(extractor_);
  // A mistake in the config must not leave an empty container behind. Once there is one, every
  // failure is recorded in it, where its consumers look.
  if (!target_->IsActivated()) Check(session_, extractor_);
  target_->Acquire();
  load_ = target_->Begin(request_);

  snapshot_ = source.Open(FindTable(source, extractor_.table, cancel_).name,
                          {options_.budget.workers, options_.range_bytes}, cancel_);
  const Holdings holdings = target_->holdings();
  definition_ = Define(extractor_, snapshot_->table(), holdings);
  target_->Define(definition_);
  if (holdings.rows > 0 && !extractor_.truncate) {
    log::Note(fmt::format(
        "{}: this load appends to {} from earlier requests; `truncate: true` (--truncate) replaces "
        "them",
        extractor_.name, Count(holdings.rows, "row")));
  }
  progress_->estimated_rows = snapshot_->estimated_rows();
  ranges_ = snapshot_->Split(definition_.columns);
}

bool Job::WantsWorkers() const {
  return next_range_ < ranges_.size() && ranges_.size() > 1 && !refuses_readers_ &&
         !cancel_.raised();
}

void Job::Work() {
  if (next_range_ >= ranges_.size()) return;
  try {
    if (const auto reader = TryOpenReader()) ReadRanges(*reader);
  } catch (const std::exception&) {
    Fail();
  }
}

// The workers that did get in read everything, so this one is only missed for speed.
std::unique_ptr<Reader> Job::TryOpenReader() {
  try {
    return snapshot_->OpenReader();
  } catch (const Error& error) {
    cancel_.Check();
    if (!refuses_readers_.exchange(true)) {
      log::Warn(fmt::format("{}: going on with fewer workers: {}", extractor_.name, error.what()));
    }
    return nullptr;
  }
}

void Job::ReadRanges(Reader& reader) {
  const auto writer = load_->OpenWriter(options_.budget.writer_memory);
  BadValuePolicy policy(extractor_.on_bad_value, definition_, *writer);
  int64_t transferred = 0;
  size_t done = 0;
  for (size_t i = 0; (i = next_range_++) < ranges_.size(); ++done) {
    reader.Read(ranges_[i], definition_.columns, [&](Batch& batch) {
      cancel_.Check();
      progress_->rows += batch.rows;
      policy.Apply(batch);
      writer->Write(batch);
      transferred += batch.rows;
    });
  }
  writer->Close();
  const std::scoped_lock lock(mutex_);
  policy.AddCountsTo(request_);
  request_.lines_transferred += transferred;
  ranges_done_ += done;
}

void Job::Fail() {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = Error::Current();
  cancel_.Raise();
}

Outcome Job::End() {
  snapshot_.reset();
  if (!load_) return {extractor_.name, std::nullopt, error_};

  if (!error_ && ranges_done_ != ranges_.size()) error_ = Error::Failed("a range was left unread");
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
  // The load sets the time when it has recorded the end.
  return {extractor_.name, request_.finish != 0 ? std::optional(request_) : std::nullopt, error_};
}

}  // namespace spile
