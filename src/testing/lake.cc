#include "testing/lake.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/checksum.h"
#include "db/sqlite.h"
#include "engine/activate.h"
#include "target/files/names.h"

namespace spile {
namespace {

namespace fs = std::filesystem;

constexpr int kRows = 12;
constexpr int kBadRows = 2;

bool Succeeded(const Record& record) {
  return record.request.status == Request::Status::kSucceeded;
}

std::vector<DataFile> FilesOf(const Record& record) {
  std::vector<DataFile> files = record.request.files;
  files.insert(files.end(), record.request.reject_files.begin(), record.request.reject_files.end());
  return files;
}

// The number of the last request that replaced all before it, or 0.
int64_t LastTruncation(const std::vector<Record>& records) {
  int64_t number = 0;
  for (const Record& record : records) {
    if (Succeeded(record) && record.request.truncate) number = record.request.number;
  }
  return number;
}

std::string RequestFile(const Record& record) {
  return "t_" + FormatRequestNumber(record.request.number) + ".json";
}

}  // namespace

Lake::Lake() : store_(OpenStore({folder_.path() + "/lake", "t", Names::kOwnFolder})) {
  const std::string source = folder_.path() + "/source.db";
  SqliteConnection database(source, SqliteConnection::Mode::kCreate, cancel_);
  database.Query("create table t (id integer primary key, amount integer)");
  for (int id = 1; id <= kRows; ++id) {
    const bool bad = id % (kRows / kBadRows) == 0;
    const std::string line = std::to_string(id) + "," + (bad ? "'bad'" : std::to_string(7 * id));
    database.Query("insert into t values (" + line + ")");
    if (!bad) good_lines_.push_back(line);
  }
  fs::create_directory(folder_.path() + "/lake");
  extractor.name = extractor.table = extractor.target_table = "t";
  extractor.source = {"source", [source] { return Endpoint{Secret("sqlite:" + source)}; }};
  extractor.target = {"lake", [this] { return Endpoint{Secret(folder_.path() + "/lake")}; }};
  extractor.files.header = false;
  extractor.files.package_rows = 4;
  extractor.on_bad_value = OnBadValue::kReject;
}

Outcome Lake::Run(Faults& faults) {
  Session session(cancel_, budget, *clock, FaultyStores(faults));
  RunObserver observer;
  return spile::Run(session, {extractor}, options, observer).at(0);
}

Outcome Lake::Run() {
  Faults none;
  return Run(none);
}

bool Lake::Recover(Faults& faults) {
  Session session(cancel_, budget, *clock, FaultyStores(faults));
  return !KindThrown([&] { Activate(session, extractor); });
}

void Lake::Save(const std::string& name) {
  fs::remove_all(folder_.path() + "/" + name);
  fs::copy(folder_.path() + "/lake", folder_.path() + "/" + name, fs::copy_options::recursive);
}

void Lake::Restore(const std::string& name) {
  fs::remove_all(folder_.path() + "/lake");
  fs::copy(folder_.path() + "/" + name, folder_.path() + "/lake", fs::copy_options::recursive);
}

// Throws if the numbers have a gap.
std::vector<Record> Lake::Records() {
  std::vector<Record> records(store_->List("_spile/journal").size());
  for (size_t i = 0; i < records.size(); ++i) records[i] = Journal(*store_).Get(i + 1);
  return records;
}

std::vector<std::string> Lake::Staged() { return store_->List(Names::kStagingFolder); }

bool Lake::IsWhole(const std::string& key, const DataFile& file) {
  const auto bytes = store_->Get(key);
  return bytes && std::ssize(*bytes) == file.bytes && Crc32(0, *bytes) == file.crc32;
}

std::string Lake::BrokenPromises() {
  const std::vector<Record> records = Records();
  const int64_t truncation = LastTruncation(records);
  std::set<std::string> accounted = {"t_table_v1.json"};
  bool old_is_gone = false;
  for (const Record& record : records) {
    const bool announced = store_->Size(RequestFile(record)).has_value();
    accounted.insert(RequestFile(record));
    if (!Succeeded(record)) continue;
    auto staged = record.staged.begin();
    for (const DataFile& file : FilesOf(record)) {
      const std::string& staged_key = *staged++;
      accounted.insert(file.path);
      if (store_->Size(file.path)) {
        if (!IsWhole(file.path, file)) return file.path + " is not whole";
      } else if (record.request.number < truncation) {
        old_is_gone |= LastTruncation({records.begin(), records.begin() + truncation - 1}) <=
                       record.request.number;
      } else if (announced) {
        return RequestFile(record) + " is there without " + file.path;
      } else if (!IsWhole(staged_key, file)) {
        return file.path + " is committed and lost";
      } else if (old_is_gone && record.request.number == truncation) {
        return "the old copy went before " + file.path + " came";
      }
    }
  }
  for (const std::string folder : {"", "data", "rejects"}) {
    for (const std::string& name : store_->List(folder)) {
      const std::string key = folder.empty() ? name : folder + "/" + name;
      if (!accounted.contains(key)) return key + " belongs to no committed request";
    }
  }
  return {};
}

Rows Lake::Lines(const std::string& folder) {
  std::string text;
  for (const std::string& name : store_->List(folder)) text += *store_->Get(folder + "/" + name);
  Rows lines = Split(text, '\n');
  lines.pop_back();
  return Sorted(lines);
}

std::string Lake::DifferencesFromSource() {
  if (std::string broken = BrokenPromises(); !broken.empty()) return broken;
  const std::vector<Record> records = Records();
  Rows expected;
  size_t rejects = 0;
  for (const Record& record : records) {
    const std::string status =
        R"("Status": ")" + std::string(1, static_cast<char>(record.request.status));
    if (store_->Get(RequestFile(record)).value_or("").find(status) == std::string::npos) {
      return RequestFile(record) + " is missing or has another status than the journal";
    }
    if (!Succeeded(record) || record.request.number < LastTruncation(records)) continue;
    expected.insert(expected.end(), good_lines_.begin(), good_lines_.end());
    rejects += kBadRows;
  }
  if (records.back().live.rows != std::ssize(expected)) return "the journal miscounts the rows";
  if (Lines("rejects").size() != rejects) return "rejected rows are lost or repeated";
  if (!Staged().empty()) return Staged()[0] + " is still staged";
  if (!store_->Size("t_table_v1.json")) return "there is no table file";
  return Difference(Lines("data"), Sorted(expected));
}

}  // namespace spile
