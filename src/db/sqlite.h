#pragma once

#include <memory>
#include <string>

#include "db/connection.h"

struct sqlite3;
struct sqlite3_stmt;

namespace spile {

class SqliteConnection final : public Connection {
 public:
  enum class Mode { kRead, kWrite, kCreate };
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  // `path` is absolute.
  SqliteConnection(std::string path, Mode mode, const Cancel& cancel);

  SqlRows Query(const std::string& sql, const std::vector<std::string>& values = {}) override;
  bool Idle() override;
  // Ends the transaction under way, if any.
  void Abandon() noexcept;

  // Compiles the first statement of `sql` and removes it from there. Null if there is none.
  Statement Prepare(std::string_view& sql);
  // Whether there is another row.
  bool Step(sqlite3_stmt* statement);

 private:
  [[noreturn]] void Throw() const;

  const std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace spile
