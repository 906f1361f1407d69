#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/text.h"

namespace spile {

// A row of a small result, as text.
class SqlRow {
 public:
  explicit SqlRow(std::vector<std::optional<std::string>> cells) : cells_(std::move(cells)) {}

  size_t size() const { return cells_.size(); }
  bool IsNull(size_t i) const { return !cells_.at(i); }
  // NULL is empty, 0 and false.
  std::string Text(size_t i) const { return cells_.at(i).value_or(""); }
  int64_t Integer(size_t i) const { return ToInteger(Text(i)).value_or(0); }
  bool Bool(size_t i) const { return Text(i) == "t" || Text(i) == "1"; }

 private:
  std::vector<std::optional<std::string>> cells_;
};

using SqlRows = std::vector<SqlRow>;

// A session with a database, for one thread at a time.
class Connection {
 public:
  virtual ~Connection() = default;

  // Runs one statement with `values` bound to $1, $2 and so on. With no values, `sql` can be
  // several statements, and the rows are the last one's.
  virtual SqlRows Query(const std::string& sql, const std::vector<std::string>& values = {}) = 0;

  // Whether it is sound and outside any transaction, so that other work can have it.
  virtual bool Idle() = 0;

  // Every wait ends with a cancellation once `cancel` is raised.
  void Watch(const Cancel& cancel) { cancel_ = &cancel; }

 protected:
  const Cancel* cancel_ = nullptr;
};

// An identifier in standard SQL.
inline std::string QuoteName(std::string_view name) { return Enclose(name, '"'); }

}  // namespace spile
