#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "format/encoder.h"
#include "model/request.h"
#include "store/store.h"
#include "target/target.h"

namespace spile {

// The files that one attempt at a request stages. The paths are their staging keys.
class Packages {
 public:
  // `store` and `spec` must outlive this.
  Packages(Store& store, const FileSpec& spec, int64_t request, std::string attempt);
  ~Packages();

  // As Load::OpenWriter.
  std::unique_ptr<Writer> OpenWriter(int64_t memory);

  // Once every writer is closed: completes the file that they shared, or stages the empty one.
  void Finish();
  // Deletes them all. Only for an attempt that can no longer commit.
  void Discard();

  const std::vector<DataFile>& data_files() const { return data_files_; }
  const std::vector<DataFile>& reject_files() const { return reject_files_; }

 private:
  class StagedFile;
  class Package;
  class PackageWriter;

  std::unique_ptr<StagedFile> Stage();
  std::shared_ptr<Package> NextPackage();
  void Keep(StagedFile& file, std::vector<DataFile>& list);
  void Complete(Package& package);

  Store& store_;
  const FileSpec& spec_;
  const int64_t request_;
  const std::string attempt_;
  std::atomic<int64_t> parts_ = 0;
  std::mutex mutex_;
  std::shared_ptr<Package> shared_;  // With `one_file`.
  std::vector<DataFile> data_files_;
  std::vector<DataFile> reject_files_;
};

}  // namespace spile
