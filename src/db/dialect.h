#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "db/connection.h"

namespace spile {

struct SourceTime {
  Instant now = 0;
  int64_t zone_offset = 0;  // Of the source's own time zone, in microseconds east of UTC.
  // When the oldest of other sessions' open transactions began, if the source shows it.
  std::optional<Instant> oldest_transaction;
};

// The SQL of column deltas that differs between databases.
class Dialect {
 public:
  virtual ~Dialect() = default;

  virtual std::string Name() const = 0;

  virtual SourceTime AskTime(Connection& connection) const = 0;
  // Whether another session has written to `table` and not yet committed, as far as can be seen.
  virtual bool HasOpenWriter(Connection& connection, const std::string& table) const = 0;

  // Each of these makes an expression from one.
  virtual std::string IsNumber(const std::string& value) const = 0;
  // The text of an SQL literal that equals the value.
  virtual std::string LiteralOf(const std::string& value) const = 0;
  // A timestamp with a zone, in a form that compares with one written in UTC.
  virtual std::string InUtc(const std::string& value) const = 0;
};

const Dialect& PostgresDialect();
const Dialect& SqliteDialect();

// A text literal in standard SQL.
inline std::string QuoteText(std::string_view text) { return Enclose(text, '\''); }

}  // namespace spile
