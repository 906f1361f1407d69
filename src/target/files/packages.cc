#include "target/files/packages.h"

#include <fmt/format.h>

#include "base/checksum.h"
#include "base/error.h"
#include "target/files/names.h"

namespace spile {

// An upload that counts and sums what passes.
class Packages::StagedFile final : public Sink {
 public:
  StagedFile(Store& store, std::string key) : upload_(store.Create(key)), file_{std::move(key)} {}

  void Write(std::string_view bytes) override {
    file_.bytes += std::ssize(bytes);
    file_.crc32 = Crc32(file_.crc32, bytes);
    upload_->Write(bytes);
  }

  DataFile Finish() {
    upload_->Finish();
    file_.rows = rows;
    return file_;
  }

  int64_t bytes() const { return file_.bytes; }

  std::atomic<int64_t> rows = 0;

 private:
  const std::unique_ptr<Upload> upload_;
  DataFile file_;
};

class Packages::Package {
 public:
  Package(std::unique_ptr<StagedFile> staged, const FileSpec& spec)
      : file(std::move(staged)), encoder(OpenEncoder(spec, *file)) {}

  const std::unique_ptr<StagedFile> file;
  const std::unique_ptr<Encoder> encoder;
};

class Packages::PackageWriter final : public Writer {
 public:
  PackageWriter(Packages& packages, int64_t memory) : packages_(packages), memory_(memory) {}

  void Write(const Batch& batch) override {
    const int64_t most_rows = packages_.spec_.options.package_rows;
    for (int row = 0; row < batch.rows;) {
      if (!package_) {
        package_ = packages_.NextPackage();
        lane_ = package_->encoder->OpenLane(memory_);
      }
      const int offered = std::min<int64_t>(batch.rows - row, most_rows - package_->file->rows);
      const int taken = lane_->Write(batch, row, row + offered);
      row += taken;
      package_->file->rows += taken;
      if (package_->file->rows == most_rows || taken < offered) LeavePackage();
    }
  }

  void Reject(std::string_view line) override {
    if (!rejects_) rejects_ = packages_.Stage();
    rejects_->Write(line);
    ++rejects_->rows;
  }

  void Close() override {
    if (package_) LeavePackage();
    if (rejects_) packages_.Keep(*rejects_, packages_.reject_files_);
  }

 private:
  void LeavePackage() {
    lane_->Flush();
    lane_.reset();
    if (!packages_.spec_.options.one_file) packages_.Complete(*package_);
    package_.reset();
  }

  Packages& packages_;
  const int64_t memory_;
  std::shared_ptr<Package> package_;
  std::unique_ptr<Lane> lane_;
  std::unique_ptr<StagedFile> rejects_;
};

Packages::Packages(Store& store, const FileSpec& spec, int64_t request, std::string attempt)
    : store_(store), spec_(spec), request_(request), attempt_(std::move(attempt)) {}

Packages::~Packages() = default;

std::unique_ptr<Writer> Packages::OpenWriter(int64_t memory) {
  return std::make_unique<PackageWriter>(*this, memory);
}

void Packages::Finish() {
  if (shared_) {
    Complete(*shared_);
  } else if (data_files_.empty() && spec_.options.empty_data_file) {
    Complete(*NextPackage());
  }
}

void Packages::Discard() {
  shared_.reset();
  for (int64_t part = 1; part <= parts_; ++part) {
    store_.Delete(Names::Staged(request_, attempt_, part));
  }
}

std::unique_ptr<Packages::StagedFile> Packages::Stage() {
  return std::make_unique<StagedFile>(store_, Names::Staged(request_, attempt_, ++parts_));
}

std::shared_ptr<Packages::Package> Packages::NextPackage() {
  if (!spec_.options.one_file) return std::make_shared<Package>(Stage(), spec_);
  const std::scoped_lock lock(mutex_);
  if (!shared_) shared_ = std::make_shared<Package>(Stage(), spec_);
  return shared_;
}

void Packages::Keep(StagedFile& file, std::vector<DataFile>& list) {
  DataFile finished = file.Finish();
  const std::scoped_lock lock(mutex_);
  list.push_back(std::move(finished));
}

void Packages::Complete(Package& package) {
  package.encoder->Finish();
  StagedFile& file = *package.file;
  if (file.bytes() > spec_.options.max_file_size && file.rows > 1) {
    throw Error::Failed(fmt::format("a file of {} bytes passed max_file_size", file.bytes()),
                        "this is a fault in spile; please report it");
  }
  Keep(file, data_files_);
}

}  // namespace spile
