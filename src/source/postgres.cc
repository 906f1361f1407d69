#include "source/postgres.h"

#include <fmt/format.h>

#include <atomic>

#include "db/pool.h"
#include "db/postgres.h"
#include "db/postgres_url.h"
#include "source/binary_copy_decoder.h"
#include "source/copy_decoder.h"
#include "source/postgres_catalog.h"
#include "source/select.h"

namespace spile {
namespace {

using Connections = Pool<PostgresConnection>;

constexpr std::string_view kBegin = "begin isolation level repeatable read, read only";

class PostgresReader final : public Reader {
 public:
  explicit PostgresReader(Connections::Handle connection) : connection_(std::move(connection)) {}

  void Read(const Range& range, const Columns& columns, const BatchSink& sink) override {
    if (BinaryCopyDecoder::Suits(columns)) {
      Copy<BinaryCopyDecoder>("copy (" + range + ") to stdout (format binary)", columns, sink);
    } else {
      Copy<CopyDecoder>("copy (" + range + ") to stdout", columns, sink);
    }
  }

 private:
  template <typename Decoder>
  void Copy(const std::string& sql, const Columns& columns, const BatchSink& sink) {
    // Small enough that bytes, positions and values stay in the processor's second cache.
    constexpr size_t kBlockBytes = 128 * kKiB;
    Decoder decoder(columns);
    Batch batch(columns);
    Buffer block;
    int64_t rows = 0;
    connection_->StartCopy(sql);
    while (connection_->ReadCopy(block, kBlockBytes)) {
      decoder.Decode(block, batch);
      block.ClearAndTrim(8 * kBlockBytes);
      rows += batch.rows;
      if (batch.rows != 0) sink(batch);
    }
    if (rows != connection_->copied_rows()) {
      throw Error::Failed(
          fmt::format("the server sent {} rows but reports {}", rows, connection_->copied_rows()));
    }
  }

  const Connections::Handle connection_;
};

class PostgresSnapshot final : public Snapshot {
 public:
  PostgresSnapshot(Connections& pool, const TableName& name, const SplitOptions& options,
                   const Cancel& cancel)
      : pool_(pool), options_(options), cancel_(cancel), connection_(pool.Take(cancel)) {
    // TRUNCATE and table rewrites ignore older snapshots, so the lock must come first. Where LOCK
    // is not allowed, a query takes the same lock just after the snapshot, and `rewritten` tells.
    const bool can_lock = connection_
                              ->Query(
                                  "select relkind in ('r', 'p', 'v') and "
                                  "pg_catalog.has_table_privilege(oid, 'select') "
                                  "from pg_catalog.pg_class where oid = $1::regclass",
                                  {QuoteTable(name)})[0]
                              .Bool(0);
    const std::string lock = "lock table " + QuoteTable(name) + " in access share mode;";
    connection_->Query(fmt::format("{}; {} select from {} limit 0", kBegin, can_lock ? lock : "",
                                   QuoteTable(name)));
    table_ = DescribePostgresTable(*connection_, name);
    storage_ = MeasurePostgresTable(*connection_, name);
    if (storage_.rewritten) {
      throw Error::Temporary(name.Display() + " was rewritten as the snapshot began", "run again");
    }
  }

  const Table& table() const override { return table_; }
  int64_t estimated_rows() const override { return storage_.estimated_rows; }

  std::vector<Range> Split(const Columns& columns, const std::string& where) override {
    // Before version 14, each range of `ctid` would scan the whole table.
    const int64_t count = connection_->version() < 140'000
                              ? 1
                              : std::min(options_.RangesFor(storage_.bytes), storage_.pages);
    std::vector<std::string> bounds;
    for (int64_t i = 1; i < count; ++i) {
      bounds.push_back(fmt::format("'({},0)'", storage_.pages * i / count));
    }
    if (count > 1 && id_.empty())
      id_ = connection_->Query("select pg_catalog.pg_export_snapshot()")[0].Text(0);
    const std::string select = Select(columns, "");
    connection_->Query(select + " limit 0");
    return SplitAt(select, where, "ctid", bounds);
  }

  Range Select(const Columns& columns, const std::string& where) override {
    return Where("select " + QuoteNames(NamesOf(columns)) + " from " + QuoteTable(table_.name),
                 {where});
  }

  Connection& connection() override { return *connection_; }
  std::unique_ptr<Reader> BorrowReader() override {
    return std::make_unique<PostgresReader>(connection_);
  }

  bool is_shared() const override { return !id_.empty(); }

  std::unique_ptr<Reader> OpenReader() override {
    if (!lent_.exchange(true)) return BorrowReader();
    Connections::Handle other = pool_.Take(cancel_);
    // An ALTER that waits for our first session would keep this one waiting for ever.
    other->Query(fmt::format(
        "{}; set transaction snapshot {}; set local lock_timeout = '1s'; select from {} limit 0;"
        "set local lock_timeout to default",
        kBegin, Enclose(id_, '\''), QuoteTable(table_.name)));
    return std::make_unique<PostgresReader>(std::move(other));
  }

 private:
  Connections& pool_;
  const SplitOptions options_;
  const Cancel& cancel_;
  const Connections::Handle connection_;
  Table table_;
  PostgresStorage storage_;
  std::string id_;
  std::atomic<bool> lent_ = false;
};

class PostgresSource final : public Source {
 public:
  explicit PostgresSource(Endpoint endpoint)
      : endpoint_(std::move(endpoint)), pool_([this](const Cancel& cancel) {
          return std::make_unique<PostgresConnection>(endpoint_, cancel);
        }) {}

  std::string Location() const override {
    const std::string url = SplitPostgresUrl(endpoint_.url).url;
    return url.substr(0, url.find('?'));
  }

  std::vector<TableEntry> Tables(const std::vector<std::string>& names,
                                 const Cancel& cancel) override {
    return ListPostgresTables(*pool_.Take(cancel), names, endpoint_.schema);
  }

  const Dialect& dialect() const override { return PostgresDialect(); }
  std::shared_ptr<Connection> Connect(const Cancel& cancel) override { return pool_.Take(cancel); }

  std::unique_ptr<Snapshot> Open(const TableName& name, const SplitOptions& options,
                                 const Cancel& cancel) override {
    return std::make_unique<PostgresSnapshot>(pool_, name, options, cancel);
  }

 private:
  const Endpoint endpoint_;
  Connections pool_;
};

}  // namespace

std::unique_ptr<Source> OpenPostgresSource(const Endpoint& endpoint) {
  return std::make_unique<PostgresSource>(endpoint);
}

}  // namespace spile
