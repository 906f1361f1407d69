#include "store/local_upload.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/units.h"

namespace spile {
namespace {

class LocalUpload final : public Upload {
 public:
  explicit LocalUpload(const std::string& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL) {}

  ~LocalUpload() override {
    if (!finished_) unlink(file_.path().c_str());
  }

  void Write(std::string_view bytes) override {
    pending_.Append(bytes);
    if (pending_.size() >= kMiB) Drain();
  }

  void Finish() override {
    Drain();
    file_.Sync();
    finished_ = true;
  }

 private:
  void Drain() {
    file_.Write(pending_.view());
    sync_file_range(file_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
    pending_.Clear();
  }

  File file_;
  Buffer pending_;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<Upload> CreateLocalFile(const std::string& path) {
  return std::make_unique<LocalUpload>(path);
}

}  // namespace spile
