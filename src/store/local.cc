#include "store/local.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "store/local_upload.h"

namespace spile {
namespace {

std::string Parent(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// One folder has one name, however it was reached: shadow tables are named after it.
std::string Canonical(const std::string& path) {
  std::error_code error;
  const std::string canonical = std::filesystem::weakly_canonical(path, error);
  return error ? path : canonical;  // The first use of the path then reports the cause.
}

// Returns an errno, or 0.
int RenameWithoutReplacing(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL) return errno;
  // NFS has no such rename, but a link does not replace either.
  return link(from.c_str(), to.c_str()) == 0 && unlink(from.c_str()) == 0 ? 0 : errno;
}

struct FileLease final : Lease {
  explicit FileLease(File locked) : file(std::move(locked)) {}
  File file;
};

class LocalStore final : public Store {
 public:
  explicit LocalStore(const StoreAddress& address)
      : root_(ResolvePath(address.folder, Canonical(address.url))),
        lease_key_(address.scratch + "/lease"),
        temporary_folder_(address.scratch + "/tmp") {}

  std::string Location() const override { return root_; }

  std::optional<std::string> Get(const std::string& key) override {
    auto file = File::OpenIfExists(Path(key), O_RDONLY);
    return file ? std::optional(file->Read(std::string::npos)) : std::nullopt;
  }

  bool Read(const std::string& key, Sink& sink) override {
    auto file = File::OpenIfExists(Path(key), O_RDONLY);
    if (!file) return false;
    for (std::string piece; !(piece = file->Read(kMiB)).empty();) sink.Write(piece);
    return true;
  }

  std::optional<int64_t> Size(const std::string& key) override {
    struct stat status{};
    if (lstat(Path(key).c_str(), &status) == 0) return status.st_size;
    if (errno == ENOENT) return std::nullopt;
    throw Error::System("cannot look at " + Path(key), errno);
  }

  std::vector<std::string> List(const std::string& folder) override {
    std::error_code error;
    const std::filesystem::directory_iterator entries(Path(folder), error);
    if (error && error.value() != ENOENT) {
      throw Error::System("cannot list " + Path(folder), error.value());
    }
    std::vector<std::string> names;
    for (const auto& entry : entries) {
      if (!entry.is_directory(error)) names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  void Put(const std::string& key, std::string_view bytes) override {
    Place(key, bytes, [](const std::string& from, const std::string& to) {
      return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
    });
  }

  bool PutIfAbsent(const std::string& key, std::string_view bytes) override {
    return Place(key, bytes, RenameWithoutReplacing);
  }

  std::unique_ptr<Upload> Create(const std::string& key) override {
    const std::string path = Path(key);
    MakeFolders(Parent(path));
    auto upload = CreateLocalFile(path);
    Changed(path);
    return upload;
  }

  Moved Move(const std::string& from, const std::string& to) override {
    const std::string target = Path(to);
    MakeFolders(Parent(target));
    const int error = RenameWithoutReplacing(Path(from), target);
    // Whatever the outcome: a process that died may have made this move and not synced it.
    Changed(target);
    if (error == 0) return Moved::kYes;
    if (error == ENOENT) return Moved::kNoSource;
    if (error == EEXIST) return Moved::kTargetExists;
    throw Error::System("cannot move a file to " + target, error);
  }

  void Delete(const std::string& key) override {
    const std::string path = Path(key);
    if (unlink(path.c_str()) != 0 && errno != ENOENT) {
      throw Error::System("cannot delete " + path, errno);
    }
    Changed(path);
  }

  void MakeFolder(const std::string& folder) override { MakeFolders(Path(folder)); }

  std::unique_ptr<Lease> TryLease() override {
    MakeFolders(Parent(Path(lease_key_)));
    File file(Path(lease_key_), O_RDWR | O_CREAT);
    if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return nullptr;
      throw Error::System("cannot lock " + file.path(), errno);
    }
    for (const std::string& name : List(temporary_folder_)) Delete(temporary_folder_ + "/" + name);
    // A process that died can have left a record in place but not yet synced, and it is about to be
    // acted on.
    for (const auto& entry : std::filesystem::directory_iterator(Parent(file.path()))) {
      if (entry.is_directory()) File(entry.path(), O_RDONLY | O_DIRECTORY).Sync();
    }
    return std::make_unique<FileLease>(std::move(file));
  }

  void CheckWritable() override {
    std::string folder = root_;
    while (access(folder.c_str(), F_OK) != 0 && errno == ENOENT) folder = Parent(folder);
    const std::string probe = folder + "/.spile-check-" + RandomId(8);
    try {
      CreateLocalFile(probe)->Write("probe");
    } catch (const Error& error) {
      throw error.At("cannot write in " + folder);
    }
  }

 private:
  std::string Path(const std::string& key) const {
    // Keys come back from stored records, so one that was tampered with must not lead outside.
    if (("/" + key + "/").find("/../") != std::string::npos) {
      throw Error::Failed("the path " + Excerpt(key) + " leads out of " + root_);
    }
    return key.empty() ? root_ : root_ + "/" + key;
  }

  // False if `rename` found the key taken.
  bool Place(const std::string& key, std::string_view bytes,
             int (*rename)(const std::string&, const std::string&)) {
    const std::string path = Path(key);
    const std::string temporary = Path(temporary_folder_ + "/" + RandomId(16));
    MakeFolders(Parent(temporary));
    MakeFolders(Parent(path));
    const auto upload = CreateLocalFile(temporary);
    upload->Write(bytes);
    upload->Finish();
    SyncFolders();
    if (const int error = rename(temporary, path); error != 0) {
      unlink(temporary.c_str());
      if (error == EEXIST) return false;
      throw Error::System("cannot write " + path, error);
    }
    Changed(path);
    SyncFolders();
    return true;
  }

  void MakeFolders(const std::string& folder) {
    std::vector<std::string> missing;
    for (std::string path = folder; access(path.c_str(), F_OK) != 0 && path != "/";
         path = Parent(path)) {
      missing.insert(missing.begin(), path);
    }
    for (const std::string& path : missing) {
      if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) {
        throw Error::System("cannot create the folder " + path, errno);
      }
      Changed(path);
    }
  }

  void Changed(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    unsynced_folders_.insert(Parent(path));
  }

  void SyncFolders() {
    const std::scoped_lock lock(mutex_);
    for (const std::string& path : unsynced_folders_) {
      if (auto folder = File::OpenIfExists(path, O_RDONLY | O_DIRECTORY)) folder->Sync();
    }
    unsynced_folders_.clear();
  }

  const std::string root_;
  const std::string lease_key_;
  const std::string temporary_folder_;
  std::mutex mutex_;
  std::set<std::string> unsynced_folders_;
};

}  // namespace

std::unique_ptr<Store> OpenLocalStore(const StoreAddress& address) {
  return std::make_unique<LocalStore>(address);
}

}  // namespace spile
