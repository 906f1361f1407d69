#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/units.h"
#include "db/connection.h"
#include "db/dialect.h"
#include "model/batch.h"
#include "model/endpoint.h"
#include "model/table.h"

namespace spile {

// A share of the rows to read, as the source's own query.
using Range = std::string;

// May change the batch, which is reused once it returns.
using BatchSink = std::function<void(Batch&)>;

// One thread's way into a snapshot.
class Reader {
 public:
  virtual ~Reader() = default;

  // Delivers every row of `range`, or throws; it is then good for nothing more. `columns` are those
  // that the range was made for. A value that its column's type cannot hold is a bad value.
  virtual void Read(const Range& range, const Columns& columns, const BatchSink& sink) = 0;
};

// One table as it stood at one moment. Writers go on; changes to its structure wait.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  virtual const Table& table() const = 0;
  // 0 if unknown.
  virtual int64_t estimated_rows() const = 0;

  // These four are for the time before the first reader is opened.

  // One range or more, which together hold each row once that meets the SQL condition `where`
  // (empty: every row). Throws if the columns cannot be read.
  virtual std::vector<Range> Split(const Columns& columns, const std::string& where = {}) = 0;
  // The same rows as one range, for few of them.
  virtual Range Select(const Columns& columns, const std::string& where) = 0;
  // To ask the database other things as of the snapshot, and to read their answers.
  virtual Connection& connection() = 0;
  virtual std::unique_ptr<Reader> BorrowReader() = 0;

  // Whether Split has made it ready for more than one reader.
  virtual bool is_shared() const = 0;
  // The first call always succeeds. Later ones, from any thread, throw if the source cannot give
  // another session the same view; the snapshot stays good. Readers must not outlive it.
  virtual std::unique_ptr<Reader> OpenReader() = 0;
};

struct SplitOptions {
  int readers = 1;
  int64_t range_bytes = 4 * kMiB;  // No range is made smaller.

  bool measure = true;  // Without it no time goes into the table's size, and there is one range.

  // Many ranges for each reader, so that all finish together.
  int64_t RangesFor(int64_t bytes) const {
    return readers == 1 || !measure
               ? 1
               : std::clamp<int64_t>(bytes / range_bytes, 1, int64_t{32} * readers);
  }
};

struct TableEntry {
  TableName name;
  bool is_default = false;  // Whether it is the one that its name alone stands for.
  bool is_view = false;
  bool is_part = false;  // Of another table, which holds its rows too.
  std::string description;
};

// A database to read. Any thread may call it. It connects when first needed, and must outlive its
// snapshots, as each `cancel` must outlive what is made with it.
class Source {
 public:
  virtual ~Source() = default;

  // Where it is, for people. It holds no credential.
  virtual std::string Location() const = 0;

  // The tables and views called exactly one of `names`. With no names, all that users made.
  virtual std::vector<TableEntry> Tables(const std::vector<std::string>& names,
                                         const Cancel& cancel) = 0;

  virtual const Dialect& dialect() const = 0;
  // A connection outside any snapshot, which may write. Its open transaction ends with it.
  virtual std::shared_ptr<Connection> Connect(const Cancel& cancel) = 0;

  virtual std::unique_ptr<Snapshot> Open(const TableName& name, const SplitOptions& options,
                                         const Cancel& cancel) = 0;
};

// Throws a usage error for a URL that names no source.
std::unique_ptr<Source> OpenSource(const Endpoint& endpoint);

// The table that a user means by `name` or `schema.name`, either part in double quotes or not. An
// exact match wins over one in another letter case. Throws a usage error if none or several match.
TableEntry FindTable(Source& source, const std::string& written, const Cancel& cancel);

// For a source to report a value that is not of its column's type. The caller makes the cell NULL.
BadValue Misfit(const Column& column, int index, int row, std::string text);

}  // namespace spile
