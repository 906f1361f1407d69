#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/units.h"

namespace spile {
namespace {

int OpenDescriptor(const std::string& path, int flags) {
  return TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, 0666));
}

}  // namespace

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(OpenDescriptor(path_, flags)) {
  if (descriptor_ < 0) throw Error::System("cannot open " + path_, errno);
}

std::optional<File> File::OpenIfExists(std::string path, int flags) {
  File file;
  file.path_ = std::move(path);
  file.descriptor_ = OpenDescriptor(file.path_, flags);
  if (file.descriptor_ >= 0) return file;
  if (errno == ENOENT) return std::nullopt;
  throw Error::System("cannot open " + file.path_, errno);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string File::Read(size_t most) {
  std::string content;
  std::array<char, 64 * kKiB> chunk;
  while (content.size() < most) {
    const size_t wanted = std::min(chunk.size(), most - content.size());
    const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor_, chunk.data(), wanted));
    if (got < 0) throw Error::System("cannot read " + path_, errno);
    if (got == 0) break;
    content.append(chunk.data(), got);
  }
  return content;
}

void File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) throw Error::System("cannot write " + path_, errno);
    bytes.remove_prefix(written);
  }
}

void File::Sync() {
  if (fsync(descriptor_) != 0) throw Error::System("cannot write " + path_, errno);
}

std::string ReadUserFile(const std::string& path, int64_t most) {
  std::string content;
  try {
    content = File(path, O_RDONLY).Read(most + 1);
  } catch (const Error& error) {
    throw Error::Usage(error.what(), error.hint());
  }
  if (std::ssize(content) > most) {
    throw Error::Usage(path + " is larger than the limit of " + FormatSize(most));
  }
  return content;
}

void WriteNewFile(const std::string& path, std::string_view content) {
  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  file.Write(content);
  file.Sync();
}

std::string ResolvePath(const std::string& path, const std::string& base) {
  std::filesystem::path resolved;
  // `..` stays: behind a symbolic link it is not the folder that the text suggests.
  for (const auto& part : std::filesystem::absolute(std::filesystem::path(base) / path)) {
    if (part != "." && !part.empty()) resolved /= part;
  }
  return resolved;
}

}  // namespace spile
