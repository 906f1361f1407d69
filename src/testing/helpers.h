#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/batch.h"

namespace spile {

// A new folder, in memory where there is such a file system. It goes with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Drops the log for as long as it lives. Descriptor 2 stays open for the sanitizers' reports.
class QuietLog {
 public:
  QuietLog() : kept_(std::exchange(stderr, std::fopen("/dev/null", "w"))) {}
  QuietLog(const QuietLog&) = delete;
  ~QuietLog() { std::fclose(std::exchange(stderr, kept_)); }

 private:
  std::FILE* kept_;
};

// The same numbers on every run.
class Random {
 public:
  uint64_t Bits() { return engine_(); }
  int64_t Below(uint64_t limit) { return static_cast<int64_t>(Bits() % limit); }
  bool OneIn(int count) { return Below(count) == 0; }
  std::string Text(size_t size, std::string_view alphabet);
  // Of either sign, with up to `precision` digits; each length is as likely as another.
  Int128 Digits(int precision);

 private:
  std::mt19937_64 engine_{2024};  // NOLINT(bugprone-random-generator-seed)
};

// The kind of the Error that `action` throws; nothing if it returns.
std::optional<Error::Kind> KindThrown(const std::function<void()>& action);

// Named c0, c1 and so on.
Columns ColumnsOf(const std::vector<Type>& types);

// Rows to compare: each cell as text in brackets, or NULL.
using Rows = std::vector<std::string>;
std::string ShowCell(const Vector& vector, int row);
void AppendRows(const Batch& batch, Rows& rows);

// Empty if they are the same, else the first difference.
std::string Difference(const Rows& actual, const Rows& expected);
Rows Sorted(Rows rows);

}  // namespace spile
