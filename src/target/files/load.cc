#include "target/files/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/checksum.h"
#include "base/error.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"
#include "target/files/packages.h"
#include "target/files/publish.h"

namespace spile {
namespace {

constexpr int kAttemptDigits = 16;

Error Overtaken(const Container& container, int64_t number) {
  return Error::Temporary(
      fmt::format("another run has ended request {} in {}", number, container.store->Location()),
      "this run has published nothing; run again");
}

// The record of a request that delivers no file.
Record Ending(const Container& container, Request request, const std::string& attempt) {
  if (container.last) request.start = std::max(request.start, container.last->request.finish);
  request.finish = std::max(container.clock.Now(), request.start);
  request.schema_version = container.schema_version;
  request.position = container.progression().position.shown;
  if (request.status != Request::Status::kSucceeded) {
    request.lines_transferred = request.lines_rejected = 0;
    request.changed_values.clear();
  }
  std::string request_file = container.names.RequestFile(request.number);
  return {std::move(request),      attempt,          {},
          std::move(request_file), container.live(), container.progression()};
}

class FileLoad final : public Load {
 public:
  FileLoad(Container& container, Request& request)
      : container_(container),
        store_(*container.store),
        journal_(store_),
        attempt_(RandomId(kAttemptDigits)),
        packages_(store_, container.spec, container.next_request(), attempt_) {
    request.number = container.next_request();
    request.container = store_.Location();
    const auto description = store_.Create(Names::Staged(request.number, attempt_, 0));
    description->Write(Dump(ToJson(request)));
    description->Finish();
  }

  std::unique_ptr<Writer> OpenWriter(int64_t memory) override {
    return packages_.OpenWriter(memory);
  }

  void SetPosition(const Position& position, std::string_view memory) override {
    moved_ = container_.progression();
    moved_->position = position;
    moved_->memory = {};
    if (memory.empty()) return;
    moved_->memory = {.path = Names::Memory(container_.next_request(), attempt_),
                      .bytes = std::ssize(memory),
                      .crc32 = Crc32(0, memory)};
    const auto upload = store_.Create(moved_->memory.path);
    upload->Write(memory);
    upload->Finish();
  }

  void End(Request& request) override {
    Request wanted = request;
    request.status = Request::Status::kDied;
    std::optional<Error> failure;
    std::optional<Record> record;
    if (wanted.status == Request::Status::kSucceeded) {
      try {
        record = Commit(wanted);
      } catch (const std::exception&) {
        failure = Error::Current();
        wanted.status = Request::Status::kError;
        wanted.error = HideCredentials(failure->what());
        wanted.hint = failure->hint();
      }
    }
    if (!record) record = Abort(wanted, failure);
    request = record->request;
    container_.last = record;
    PublishEnded(*record);
    if (failure && request.status != Request::Status::kSucceeded) throw Error(*failure);
  }

 private:
  Record Commit(const Request& request) {
    packages_.Finish();
    Record record = Ending(container_, request, attempt_);
    NameFiles(record);
    if (request.lines_read == 0 && !container_.spec.options.empty_request_file) {
      record.request_file.clear();
    } else {
      RequireFree(record.request_file);
    }
    if (request.truncate) {
      record.request.superseded = FilesSince(record.live.since, request.number);
      record.live = {.since = request.number};
    }
    record.live.rows += request.lines_transferred;
    if (!record.request.files.empty()) record.live.schema_version = container_.schema_version;
    Advance(record);
    may_have_committed_ = true;
    if (!journal_.Append(record)) throw Overtaken(container_, request.number);
    return record;
  }

  void Advance(Record& record) const {
    using enum Request::LoadType;
    Progression& progression = record.progression;
    if (moved_) progression = *moved_;
    record.request.position = progression.position.shown;
    const Request::LoadType type = record.request.load_type;
    if (type != kInitOnly) progression.last_extraction = record.request.finish;
    if (type == kInit || type == kRepair) progression.full_load_done = true;
    if (type == kInitOnly && !progression.position.is_set()) progression.full_load_done = false;
  }

  // Competes with this attempt's own commit too, in case that was stored and its reply lost.
  // `failure` is why the commit failed, and says more than any failure that follows from it.
  Record Abort(const Request& request, const std::optional<Error>& failure) {
    std::optional<Record> winner = Ending(container_, request, attempt_);
    try {
      // First, because on a full disk the record needs their room.
      if (!may_have_committed_) packages_.Discard();
      if (!journal_.Append(*winner)) winner = journal_.Get(request.number);
    } catch (const Error&) {
      if (!failure) throw;
      if (!may_have_committed_) throw Error(*failure);
      // Never temporary: a blind retry of a full load could add its rows a second time.
      throw Error::Failed(
          failure->what(),
          "the request may have committed: `spile activate` settles it without a new load");
    }
    if (winner->attempt != attempt_) throw Overtaken(container_, request.number);
    return std::move(*winner);
  }

  void PublishEnded(const Record& record) {
    try {
      Publish(store_, record);
    } catch (const Error& error) {
      const bool committed = record.request.status == Request::Status::kSucceeded;
      if (!committed) return log::Warn(error.what());
      // Never temporary: a blind retry of a full load would add its rows a second time.
      throw Error::Failed(fmt::format("request {} is committed but not yet published: {}",
                                      record.request.number, error.what()),
                          "nothing is lost: the next `activate` or `run` publishes it first");
    }
  }

  void NameFiles(Record& record) {
    const FileOptions& options = container_.spec.options;
    Request& request = record.request;
    const auto add = [&](DataFile file, std::string path, std::vector<DataFile>& list) {
      if (store_.Size(file.path) != file.bytes) {
        throw Error::Failed(store_.Location() + "/" + file.path + " was changed while staged");
      }
      RequireFree(path);
      record.staged.push_back(std::exchange(file.path, std::move(path)));
      list.push_back(std::move(file));
    };
    int64_t rows = 0;
    for (const DataFile& file : packages_.data_files()) {
      const std::optional<int64_t> package =
          options.one_file ? std::nullopt : std::optional(std::ssize(request.files) + 1);
      add(file, container_.names.DataFile(request.number, package, FileExtension(options)),
          request.files);
      rows += file.rows;
    }
    for (const DataFile& file : packages_.reject_files()) {
      add(file, container_.names.RejectFile(request.number, std::ssize(request.reject_files) + 1),
          request.reject_files);
    }
    if (rows != request.lines_transferred) {
      throw Error::Failed(
          fmt::format("{} rows were sent to files that hold {}", request.lines_transferred, rows));
    }
  }

  void RequireFree(const std::string& key) {
    if (!store_.Size(key)) return;
    throw Error::Failed(store_.Location() + "/" + key + " exists, and spile overwrites nothing",
                        "move that file away and run again");
  }

  std::vector<DataFile> FilesSince(int64_t first, int64_t end) {
    std::vector<DataFile> files;
    for (int64_t number = first; number < end; ++number) {
      const Request earlier = journal_.Get(number).request;
      // Those that the last replacement had to keep.
      std::ranges::copy_if(
          earlier.superseded, std::back_inserter(files),
          [&](const DataFile& file) { return store_.Size(file.path) == file.bytes; });
      files.insert(files.end(), earlier.files.begin(), earlier.files.end());
      files.insert(files.end(), earlier.reject_files.begin(), earlier.reject_files.end());
    }
    return files;
  }

  Container& container_;
  Store& store_;
  Journal journal_;
  const std::string attempt_;
  Packages packages_;
  std::optional<Progression> moved_;
  bool may_have_committed_ = false;
};

}  // namespace

std::unique_ptr<Load> BeginFileLoad(Container& container, Request& request) {
  return std::make_unique<FileLoad>(container, request);
}

void CloseAbandonedRequest(Container& container, const Request& unknown) {
  Store& store = *container.store;
  const int64_t number = container.next_request();
  const std::vector<std::string> staged = store.List(Names::kStagingFolder);
  // Part 0, the description, sorts first.
  const auto first = std::ranges::find(staged, number, Names::RequestOfStaged);
  if (first == staged.end()) return;

  Request request = unknown;
  if (first->ends_with("-0")) {
    const auto text = store.Get(std::string(Names::kStagingFolder) + "/" + *first);
    // The run can have died while writing it.
    const Json description = Json::parse(text.value_or(""), nullptr, false);
    if (description.is_object()) request = RequestFromJson(description);
  }
  request.number = number;
  request.status = Request::Status::kDied;
  request.error = "the run died before it committed";
  const Record record = Ending(container, request, RandomId(kAttemptDigits));
  if (!Journal(store).Append(record)) throw Overtaken(container, number);
  container.last = record;
  Publish(store, record);
  log::Note(fmt::format("{}: request {} died before it committed, and is now recorded as F",
                        request.extractor, number));
}

}  // namespace spile
