#include "db/sqlite.h"

#include <sqlite3.h>

#include <utility>

namespace spile {
namespace {

constexpr int kLockWaitMilliseconds = 10'000;

sqlite3* Open(const std::string& path, SqliteConnection::Mode mode) {
  // The statistics take a global lock for each allocation.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  using Mode = SqliteConnection::Mode;
  const int flags = (mode == Mode::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    (mode == Mode::kCreate ? SQLITE_OPEN_CREATE : 0) | SQLITE_OPEN_NOMUTEX;
  sqlite3* database = nullptr;
  if (sqlite3_open_v2(path.c_str(), &database, flags, nullptr) == SQLITE_OK) return database;
  const int code = sqlite3_system_errno(database);
  sqlite3_close(database);
  throw Error::Usage(Error::System("cannot open the SQLite file " + path, code).what(),
                     "check the path after `sqlite:`");
}

}  // namespace

SqliteConnection::SqliteConnection(std::string path, Mode mode, const Cancel& cancel)
    : path_(std::move(path)), database_(Open(path_, mode), sqlite3_close_v2) {
  Watch(cancel);
  constexpr int kStepsBetweenChecks = 100'000;
  sqlite3_progress_handler(
      database_.get(), kStepsBetweenChecks,
      [](void* self) { return static_cast<SqliteConnection*>(self)->cancel_->raised() ? 1 : 0; },
      this);
  sqlite3_busy_handler(
      database_.get(),
      [](void* self, int waits) {
        sqlite3_sleep(1);
        const bool cancelled = static_cast<SqliteConnection*>(self)->cancel_->raised();
        return waits < kLockWaitMilliseconds && !cancelled ? 1 : 0;
      },
      this);
  const auto take = [](sqlite3_context* context, int count, sqlite3_value** values) {
    auto& self = *static_cast<SqliteConnection*>(sqlite3_user_data(context));
    try {
      (*self.sink_)({values, values + count});
    } catch (const std::exception&) {
      self.sink_error_ = std::current_exception();
      sqlite3_result_error(context, "", 0);
    }
  };
  // Direct only: no view or trigger in the file can call it.
  sqlite3_create_function(database_.get(), "spile_take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, this,
                          nullptr, take, [](sqlite3_context* /*context*/) {});
}

int SqliteConnection::CountColumns(std::string_view select) {
  return sqlite3_column_count(Prepare(select).get());
}

// An aggregate function gets a row's values in one call. Asking a statement for them takes a call,
// and a lock, for each.
void SqliteConnection::Stream(const std::string& select, const ValueSink& sink) {
  const int count = CountColumns(select);
  const int most = sqlite3_limit(database_.get(), SQLITE_LIMIT_FUNCTION_ARG, -1);
  std::vector<std::string> names;
  std::vector<std::string> calls;
  for (int i = 0; i < count; ++i) {
    names.push_back("c" + std::to_string(i));
    if (i + 1 == count || (i + 1) % most == 0) {
      calls.push_back("spile_take(" + Join({names.end() - i % most - 1, names.end()}, ",") + ")");
    }
  }
  sink_ = &sink;
  // No table can have a name that starts so.
  Query("with sqlite_rows (" + Join(names, ",") + ") as (" + select + ") select " +
        Join(calls, ",") + " from sqlite_rows");
}

SqlRows SqliteConnection::Query(const std::string& sql, const std::vector<std::string>& values) {
  SqlRows rows;
  std::string_view rest = sql;
  while (const Statement statement = Prepare(rest)) {
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string name = "$" + std::to_string(i + 1);
      sqlite3_bind_text(statement.get(),
                        sqlite3_bind_parameter_index(statement.get(), name.c_str()),
                        values[i].data(), std::ssize(values[i]), SQLITE_STATIC);
    }
    rows.clear();
    while (Step(statement.get())) {
      std::vector<std::optional<std::string>> cells(sqlite3_column_count(statement.get()));
      for (int i = 0; i < std::ssize(cells); ++i) {
        if (const auto* text = sqlite3_column_text(statement.get(), i)) {
          cells[i].emplace(text, text + sqlite3_column_bytes(statement.get(), i));
        }
      }
      rows.emplace_back(std::move(cells));
    }
  }
  return rows;
}

bool SqliteConnection::Idle() {
  int moved = 0;
  sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return sqlite3_get_autocommit(database_.get()) != 0 && moved == 0;
}

void SqliteConnection::Abandon() noexcept {
  if (sqlite3_get_autocommit(database_.get()) == 0) {
    sqlite3_exec(database_.get(), "rollback", nullptr, nullptr, nullptr);
  }
}

SqliteConnection::Statement SqliteConnection::Prepare(std::string_view& sql) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(database_.get(), sql.data(), std::ssize(sql), &statement, &rest) !=
      SQLITE_OK) {
    Throw();
  }
  sql.remove_prefix(rest - sql.data());
  return {statement, sqlite3_finalize};
}

bool SqliteConnection::Step(sqlite3_stmt* statement) {
  const int result = sqlite3_step(statement);
  if (result != SQLITE_ROW && result != SQLITE_DONE) Throw();
  return result == SQLITE_ROW;
}

void SqliteConnection::Throw() {
  if (sink_error_) std::rethrow_exception(std::exchange(sink_error_, nullptr));
  cancel_->Check();
  const std::string message = path_ + ": " + sqlite3_errmsg(database_.get());
  const int code = sqlite3_errcode(database_.get());
  if (code == SQLITE_BUSY || code == SQLITE_LOCKED) {
    throw Error::Temporary(message, "run again once the writer has committed");
  }
  throw Error::Failed(message);
}

}  // namespace spile
