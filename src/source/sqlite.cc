#include "source/sqlite.h"

#include <fmt/format.h>

#include <mutex>

#include "db/pool.h"
#include "db/sqlite.h"
#include "source/select.h"
#include "source/sqlite_catalog.h"
#include "source/sqlite_reader.h"

namespace spile {
namespace {

using Connections = Pool<SqliteConnection>;

// SQLite does not know a table's size, so it is taken to be this much for each cell.
constexpr int64_t kCellBytes = 8;

// A read transaction starts with its first read. The version changes with each commit by another.
std::string DataVersion(Connection& connection) {
  return connection.Query("pragma data_version")[0].Text(0);
}

void BeginReading(Connection& connection) { connection.Query("begin; pragma data_version"); }

class SqliteSnapshot final : public Snapshot {
 public:
  SqliteSnapshot(Connections& pool, const TableName& name, const SplitOptions& options,
                 const Cancel& cancel)
      : options_(options), sessions_{pool.Take(cancel)} {
    Connection& first = *sessions_[0];
    described_ = DescribeSqliteTable(first, name);
    if (options.measure && options.readers > 1 && HasRowsFor(2)) {
      while (std::ssize(sessions_) < options.readers) sessions_.push_back(pool.Take(cancel));
      BeginTogether(*pool.Take(cancel));
    } else {
      BeginReading(first);
    }
    // Reading the catalogue's table makes the connection notice a changed schema.
    first.Query("select 1 from sqlite_schema limit 1");
    described_ = DescribeSqliteTable(first, name);
    if (options.measure) Measure();
  }

  const Table& table() const override { return described_.table; }
  int64_t estimated_rows() const override { return rows_; }

  Range Select(const Columns& columns, const std::string& where) override {
    // A query has at most 2,000 columns, and the row id only serves messages.
    const bool with_id = !described_.row_id.empty() && columns.size() < 2000;
    return Where(fmt::format("select {}{} from {}", QuoteNames(NamesOf(columns)),
                             with_id ? ", " + described_.row_id : "", From()),
                 {where});
  }

  Connection& connection() override { return *sessions_[0]; }
  std::unique_ptr<Reader> BorrowReader() override { return MakeSqliteReader(sessions_[0]); }

  std::vector<Range> Split(const Columns& columns, const std::string& where) override {
    const std::string& row_id = described_.row_id;
    const std::string select = Select(columns, "");
    const int64_t count = sessions_.size() > 1 ? options_.RangesFor(rows_ * RowBytes()) : 1;
    if (row_id.empty()) return SplitAt(select, where, Key(), KeyBounds(count));
    std::vector<std::string> bounds;
    for (int64_t i = 1; i < count; ++i) {
      const Int128 bound = least_id_ + (Int128{greatest_id_} - least_id_) * i / count;
      bounds.push_back(std::to_string(static_cast<int64_t>(bound)));
    }
    return SplitAt(select, where, row_id, bounds);
  }

  bool is_shared() const override { return sessions_.size() > 1; }

  std::unique_ptr<Reader> OpenReader() override {
    const size_t next = lent_++;
    if (next >= sessions_.size()) throw Error::Temporary("no further session shares the snapshot");
    return MakeSqliteReader(sessions_[next]);
  }

 private:
  std::string From() const { return QuoteTable(described_.table.name); }
  std::string Key() const { return "(" + QuoteNames(described_.clustered_by) + ")"; }
  int64_t RowBytes() const { return kCellBytes * std::ssize(described_.table.columns); }
  SqlRows Query(const std::string& sql) { return sessions_[0]->Query(sql); }

  bool HasRowsFor(int ranges) {
    if (described_.row_id.empty() && described_.clustered_by.empty()) return false;
    return !Query(fmt::format("select 1 from {} limit 1 offset {}", From(),
                              ranges * options_.range_bytes / RowBytes()))
                .empty();
  }

  // Sessions cannot hand a snapshot to each other, but all have the same one if `witness` saw no
  // commit while they began. Under a writer that never pauses, one session reads everything.
  void BeginTogether(Connection& witness) {
    constexpr int kTries = 100;
    for (int tries = 0; tries < kTries; ++tries) {
      const std::string before = DataVersion(witness);
      for (const auto& session : sessions_) BeginReading(*session);
      if (DataVersion(witness) == before) return;
      for (const auto& session : sessions_) session->Abandon();
    }
    sessions_.resize(1);
    BeginReading(*sessions_[0]);
  }

  void Measure() {
    if (!described_.row_id.empty()) {
      const SqlRow row = Query(fmt::format(
          "select (select min({0}) from {1}), (select max({0}) from {1}), page_count * page_size "
          "from pragma_page_count, pragma_page_size",
          described_.row_id, From()))[0];
      least_id_ = row.Integer(0);
      greatest_id_ = row.Integer(1);
      const int64_t most_in_file = row.Integer(2) / std::ssize(described_.table.columns);
      rows_ = std::min<Int128>(Int128{greatest_id_} - least_id_ + 1, most_in_file);
    } else if (!described_.clustered_by.empty()) {
      rows_ = Query("select count(*) from " + From())[0].Integer(0);
    }
  }

  // Keys that are an equal number of rows apart, as SQL.
  std::vector<std::string> KeyBounds(int64_t count) {
    std::vector<std::string> literals;
    literals.reserve(described_.clustered_by.size());
    for (const auto& name : described_.clustered_by) {
      literals.push_back("quote(" + QuoteName(name) + ")");
    }
    std::vector<std::string> bounds;
    while (std::ssize(bounds) + 1 < count) {
      const std::string after = bounds.empty() ? "1" : Key() + " > " + bounds.back();
      const SqlRows next = Query(
          fmt::format("select '(' || {} || ')' from {} where {} order by {} limit 1 offset {}",
                      Join(literals, " || ',' || "), From(), after,
                      QuoteNames(described_.clustered_by), rows_ / count));
      // quote() cuts text at a zero byte, and such a bound could lie before the last.
      if (next.empty() || Query(fmt::format("select 1 from {} where {} and {} = {}", From(), after,
                                            Key(), next[0].Text(0)))
                              .empty()) {
        break;
      }
      bounds.push_back(next[0].Text(0));
    }
    return bounds;
  }

  const SplitOptions options_;
  std::vector<Connections::Handle> sessions_;
  SqliteTable described_;
  int64_t rows_ = 0;
  int64_t least_id_ = 0;
  int64_t greatest_id_ = 0;
  std::atomic<size_t> lent_ = 0;
};

class SqliteSource final : public Source {
 public:
  explicit SqliteSource(std::string path)
      : path_(std::move(path)),
        pool_([this](const Cancel& cancel) {
          return std::make_unique<SqliteConnection>(path_, SqliteConnection::Mode::kRead, cancel);
        }),
        writers_([this](const Cancel& cancel) {
          return std::make_unique<SqliteConnection>(path_, SqliteConnection::Mode::kWrite, cancel);
        }) {}

  std::string Location() const override { return "sqlite:" + path_; }

  std::vector<TableEntry> Tables(const std::vector<std::string>& names,
                                 const Cancel& cancel) override {
    return ListSqliteTables(*pool_.Take(cancel), names);
  }

  const Dialect& dialect() const override { return SqliteDialect(); }
  std::shared_ptr<Connection> Connect(const Cancel& cancel) override {
    return writers_.Take(cancel);
  }

  std::unique_ptr<Snapshot> Open(const TableName& name, const SplitOptions& options,
                                 const Cancel& cancel) override {
    return std::make_unique<SqliteSnapshot>(pool_, name, options, cancel);
  }

 private:
  const std::string path_;
  Connections pool_;
  Connections writers_;
};

}  // namespace

std::unique_ptr<Source> OpenSqliteSource(const std::string& path) {
  return std::make_unique<SqliteSource>(path);
}

}  // namespace spile
