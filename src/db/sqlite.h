#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "db/connection.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace spile {

class SqliteConnection final : public Connection {
 public:
  enum class Mode { kRead, kWrite, kCreate };

  // `path` is absolute.
  SqliteConnection(std::string path, Mode mode, const Cancel& cancel);

  SqlRows Query(const std::string& sql, const std::vector<std::string>& values = {}) override;
  bool Idle() override;
  // Ends the transaction under way, if any.
  void Abandon() noexcept;

  int CountColumns(std::string_view select);
  // Gets the values of each row in their order: all at once or, from a very wide row, in parts.
  using ValueSink = std::function<void(std::span<sqlite3_value*>)>;
  void Stream(const std::string& select, const ValueSink& sink);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  // Compiles the first statement of `sql` and removes it from there. Null if there is none.
  Statement Prepare(std::string_view& sql);
  // Whether there is another row.
  bool Step(sqlite3_stmt* statement);
  [[noreturn]] void Throw();

  const std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  const ValueSink* sink_ = nullptr;
  std::exception_ptr sink_error_;
};

}  // namespace spile
