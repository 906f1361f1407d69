#include "store/local_upload.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <future>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace spile {
namespace {

// Whole blocks go straight to the disk, one being written while the next fills. Through the page
// cache they would cost as much processor time as encoding them, and push out the source's pages.
class LocalUpload final : public Upload {
 public:
  explicit LocalUpload(const std::string& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL) {}

  ~LocalUpload() override {
    if (!finished_) unlink(file_.path().c_str());
  }

  void Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      if (!filling_) filling_ = std::make_unique_for_overwrite<Block>();
      const size_t copied = bytes.copy(&filling_->bytes[filled_], kBlockSize - filled_);
      bytes.remove_prefix(copied);
      filled_ += copied;
      if (filled_ == kBlockSize) StartWriting();
    }
  }

  void Finish() override {
    if (written_.valid()) {
      written_.get();
      SetDirect(false);
    }
    if (filled_ != 0) file_.Write({filling_->bytes.data(), filled_});
    file_.Sync();
    finished_ = true;
  }

 private:
  static constexpr size_t kBlockSize = 2 * kMiB;
  struct alignas(4 * kKiB) Block {
    std::array<char, kBlockSize> bytes;
  };

  // A file system that has no direct writes refuses the flag, and its writes are cached.
  void SetDirect(bool direct) { fcntl(file_.descriptor(), F_SETFL, direct ? O_DIRECT : 0); }

  void StartWriting() {
    written_.valid() ? written_.get() : SetDirect(true);
    std::swap(filling_, writing_);
    filled_ = 0;
    written_ = std::async(std::launch::async, [this] { WriteBlock(); });
  }

  // Whatever a direct write refuses gets an ordinary one, which succeeds or names the true cause.
  void WriteBlock() {
    const std::string_view block(writing_->bytes.data(), kBlockSize);
    const ssize_t written = write(file_.descriptor(), block.data(), block.size());
    if (written == std::ssize(block)) return;
    if (written < 0 && errno != EINVAL && errno != EINTR)
      throw Error::System("cannot write " + file_.path(), errno);
    SetDirect(false);
    file_.Write(block.substr(std::max<ssize_t>(written, 0)));
  }

  File file_;
  std::unique_ptr<Block> filling_;
  std::unique_ptr<Block> writing_;
  size_t filled_ = 0;
  bool finished_ = false;
  std::future<void> written_;  // Last, so that it is awaited before the rest is destroyed.
};

}  // namespace

std::unique_ptr<Upload> CreateLocalFile(const std::string& path) {
  return std::make_unique<LocalUpload>(path);
}

}  // namespace spile
