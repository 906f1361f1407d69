#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "delta/delta.h"

namespace spile {

// One shadow table with its triggers, in one kind of database.
//
// The shadow table has the columns `id`, `op` and `changed_at`. A *mark* names the shadow rows that
// a snapshot holds; the others are *pending*. Beside it stands a table of claims, with the columns
// `token` and `purged`, which Install leaves empty.
class Capture {
 public:
  virtual ~Capture() = default;

  // As SQL.
  virtual std::string Shadow() const = 0;
  virtual std::string Claims() const = 0;

  // Each is a whole transaction that waits only briefly for a lock. Install first removes.
  virtual std::vector<std::string> InstallSql(Connection& connection) const = 0;
  virtual std::vector<std::string> RemoveSql(Connection& connection) const = 0;

  virtual bool Exists(Connection& connection) const = 0;
  // Why it would miss a change that is made now; empty if it would not. It must exist.
  virtual std::string Fault(Connection& connection) const = 0;
  // Where triggers do not take in added columns by themselves: whether there are any, and a way to.
  virtual bool LacksColumns(Connection& /*connection*/) const { return false; }
  virtual void FollowColumns(Connection& /*connection*/) const {}

  // The rest of these take a connection in the snapshot.
  virtual std::string Mark(Connection& connection) const = 0;
  virtual Json Fingerprint(Connection& connection) const = 0;
  // Why it can have missed a change since `mark` and its fingerprint; empty if it cannot.
  virtual std::string Lapse(Connection& connection, const std::string& mark,
                            const Json& fingerprint) const = 0;
  virtual std::string DefinitionOf(Connection& connection, const TableName& view) const = 0;
  // Without the table's name.
  virtual Backlog Measure(Connection& connection, const std::string& mark) const = 0;

  // A condition on shadow rows.
  virtual std::string Pending(const std::string& mark) const = 0;
  // A condition on the table's rows: that no pending change brings the row as it now is.
  virtual std::string NotPending(const Table& table, const std::string& mark) const = 0;
  // A query with a row for each image of a pending change: `spile_order`, which is odd for an after
  // image, `spile_time`, and the columns of `key`.
  virtual std::string Touches(const Table& table, const std::vector<std::string>& key,
                              const std::string& mark) const = 0;

  struct Drain {
    Task task;           // Delivers the pending changes, in order.
    std::string repeat;  // A condition on rows of the table that must then be delivered again.
  };
  // `columns`, which outlive the task, are those of `table` to read.
  virtual Drain PlanDrain(Connection& connection, const Table& table, const Columns& columns,
                          const std::string& mark) const = 0;

  // The statement that opens a transaction which writes.
  virtual std::string BeginWriting() const = 0;
  // In such a transaction, deletes the rows of `mark`. It may delete claims too.
  virtual void Purge(Connection& connection, const std::string& mark) const = 0;
  // After it, gives their room back.
  virtual void Tidy(Connection& /*connection*/) const {}
};

inline Error CannotCarryTriggers(const TableName& table) {
  return Error::Usage(
      table.Display() + " is not a table that can carry triggers",
      "for a view, name the table that is written: `delta: {type: trigger, base_table: NAME}`");
}

// `name` has only lower-case letters, digits and `_`, and at most 50 of them.
std::unique_ptr<Capture> MakePostgresCapture(const std::string& name, const TableName& table);
std::unique_ptr<Capture> MakeSqliteCapture(const std::string& name, const TableName& table);

}  // namespace spile
