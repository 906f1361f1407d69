#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace spile {

// An open file or folder. Every failure is an Error that names the path.
class File {
 public:
  // `flags` are those of open(2).
  File(std::string path, int flags);
  // Nothing if there is no such file.
  static std::optional<File> OpenIfExists(std::string path, int flags);

  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }

  // The next `most` bytes; fewer only at the end.
  std::string Read(size_t most);
  void Write(std::string_view bytes);
  void Sync();

 private:
  File() = default;

  std::string path_;
  int descriptor_ = -1;
};

// A file that a user wrote. One that is missing or larger than `most` is a usage error.
std::string ReadUserFile(const std::string& path, int64_t most);

// Writes a file that must not exist yet.
void WriteNewFile(const std::string& path, std::string_view content);

// `path` made absolute, taking a relative one from the folder `base` (empty: the current one).
std::string ResolvePath(const std::string& path, const std::string& base);

}  // namespace spile
