// What every Source must do.
#include "source/source.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "db/postgres.h"
#include "db/sqlite.h"
#include "source/binary_copy_decoder.h"
#include "testing/helpers.h"

namespace spile {
namespace {

// An empty database, and a session that writes to it.
struct Database {
  Endpoint endpoint;
  std::unique_ptr<Connection> writer;
  std::string clustered;  // What ends a CREATE TABLE to store the rows by their key.
  std::string clean_up;
};

Database MakePostgres(const TemporaryFolder& /*folder*/, const Cancel& cancel) {
  const char* url = std::getenv("SPILE_TEST_POSTGRES");
  if (url == nullptr) throw Error::Usage("SPILE_TEST_POSTGRES names no server; use ./dev test");
  const Endpoint endpoint{.url = Secret(url), .schema = "unit_" + RandomId(8)};
  auto writer = std::make_unique<PostgresConnection>(endpoint, cancel);
  writer->Query("create schema " + endpoint.schema + "; set search_path = " + endpoint.schema);
  return {endpoint, std::move(writer), "", "drop schema " + endpoint.schema + " cascade"};
}

Database MakeSqlite(const TemporaryFolder& folder, const Cancel& cancel) {
  const std::string path = folder.path() + "/source.db";
  auto writer = std::make_unique<SqliteConnection>(path, SqliteConnection::Mode::kCreate, cancel);
  writer->Query("pragma journal_mode = wal");
  return {{Secret("sqlite:" + path)}, std::move(writer), "without rowid", "select 1"};
}

struct Implementation {
  const char* name;
  Database (*make)(const TemporaryFolder&, const Cancel&);
};

constexpr int kRows = 5000;
constexpr SplitOptions kManyRanges = {.readers = 3, .range_bytes = 1024};

class SourceTest : public testing::TestWithParam<Implementation> {
 protected:
  void TearDown() override { Sql(database_.clean_up); }

  void Sql(const std::string& sql) const { database_.writer->Query(sql); }

  // Fills `table` with ids on both sides of zero, with gaps, and returns its rows.
  Rows Fill(const std::string& table, const std::string& ending = "") {
    Sql("create table " + table + " (tag text, id integer, n integer, primary key (tag, id)) " +
        ending + "; with recursive s (i) as (select 1 union all select i + 1 from s where i < " +
        std::to_string(kRows) + ") insert into " + table +
        " select 'it''s ' || (i % 7), 3 * i - 999, 0 from s");
    Rows rows;
    for (int i = 1; i <= kRows; ++i) {
      rows.push_back("[it's " + std::to_string(i % 7) + "][" + std::to_string(3 * i - 999) +
                     "][0]");
    }
    return Sorted(rows);
  }

  std::unique_ptr<Snapshot> Open(const std::string& table, const SplitOptions& options = {}) {
    return source_->Open(FindTable(*source_, table, cancel_).name, options, cancel_);
  }

  // Deals the ranges out to the readers, and calls `between` ahead of each reader and range.
  Rows ReadAll(
      Snapshot& snapshot, int most_readers = 1, const std::function<void()>& between = [] {}) {
    const Columns& columns = snapshot.table().columns;
    ranges_ = snapshot.Split(columns);
    std::vector<std::unique_ptr<Reader>> readers;
    Rows rows;
    for (size_t i = 0; i < ranges_.size(); ++i) {
      between();
      if (std::ssize(readers) < most_readers) readers.push_back(snapshot.OpenReader());
      readers[i % most_readers]->Read(ranges_[i], columns, [&](Batch& batch) {
        EXPECT_TRUE(batch.bad_values.empty());
        AppendRows(batch, rows);
      });
    }
    return Sorted(rows);
  }

  const TemporaryFolder folder_;
  Cancel cancel_;
  const Cancel never_{};
  const Database database_ = GetParam().make(folder_, never_);
  const std::unique_ptr<Source> source_ = OpenSource(database_.endpoint);
  std::vector<Range> ranges_;
};

INSTANTIATE_TEST_SUITE_P(, SourceTest,
                         testing::Values(Implementation{"Postgres", MakePostgres},
                                         Implementation{"Sqlite", MakeSqlite}),
                         [](const auto& test) { return test.param.name; });

TEST_P(SourceTest, TheRangesHoldEachRowOnce) {
  const Rows rows = Fill("heap");
  Fill("keyed", database_.clustered);
  Sql("create view seen as select * from heap; create table nothing_yet (a integer)");
  for (const char* table : {"heap", "keyed"}) {
    EXPECT_EQ(Difference(ReadAll(*Open(table, kManyRanges), 3), rows), "") << table;
    EXPECT_GT(ranges_.size(), 10U);
    EXPECT_EQ(Difference(ReadAll(*Open(table)), rows), "") << table;
  }
  EXPECT_EQ(Difference(ReadAll(*Open("seen", kManyRanges), 3), rows), "");
  EXPECT_EQ(ReadAll(*Open("nothing_yet", kManyRanges), 3), Rows{});
}

TEST_P(SourceTest, ReadersShareTheSnapshotWhileAWriterCommits) {
  const Rows rows = Fill("t");
  int step = 0;
  const auto write = [&] {
    const std::string n = std::to_string(step++);
    Sql("update t set n = 1 where id % 300 = " + n + "; delete from t where id % 301 = " + n +
        "; insert into t values ('new', " + n + ", 1)");
  };
  EXPECT_EQ(Difference(ReadAll(*Open("t", kManyRanges), 3, write), rows), "");
  EXPECT_GT(step, 10);
}

TEST_P(SourceTest, ASnapshotTakenUnderABusyWriterShowsOneMoment) {
  Fill("t");
  Sql("delete from t where id > 999");
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) Sql("update t set n = n + 1");
  });
  for (int i = 0; i < 10; ++i) {
    const auto snapshot = Open("t", kManyRanges);
    Rows counters = ReadAll(*snapshot, 3);
    ASSERT_EQ(counters.size(), 666U);
    for (std::string& row : counters) row.erase(0, row.rfind('['));
    ASSERT_EQ(Difference(counters, Rows(666, counters[0])), "");
  }
}

TEST_P(SourceTest, DescribesColumnsAndDeliversTheirValuesExactly) {
  Sql(R"(create table t ("I ""d" bigint primary key not null, name varchar(10), amount decimal(10,2),
           ratio double precision, day date, at timestamp, flag boolean);
         insert into t values
           (-9223372036854775807 - 1, '', -0.05, 0.30000000000000004, '0001-01-01',
            '1969-12-31 23:59:59.5', true),
           (1, '\N	é', 99999999.99, 1e300, '2024-02-29', '9999-12-31 00:00:00', false),
           (2, null, null, null, null, null, null))");
  const auto snapshot = Open("t");
  std::string described;
  for (const Column& c : snapshot->table().columns) {
    described += c.name + " " + c.type.Name() + (c.key ? " key" : "") + (c.nullable ? "," : "!,");
  }
  EXPECT_EQ(described,
            "I \"d int64 key!,name text,amount decimal(10,2),ratio float64,day date,at timestamp,"
            "flag boolean,");
  EXPECT_EQ(snapshot->table().columns[1].length, 10);
  const std::string least = "[-9223372036854775808][][-0.05][0.30000000000000004][0001-01-01]";
  EXPECT_EQ(ReadAll(*snapshot),
            (Rows{least + "[1969-12-31T23:59:59.5][true]",
                  "[1][\\N\té][99999999.99][1e+300][2024-02-29][9999-12-31T00:00:00][false]",
                  "[2]NULLNULLNULLNULLNULLNULL"}));
}

TEST_P(SourceTest, AValueThatTheChosenTypeCannotHoldIsBadAndNeverCut) {
  Sql("create table t (a text); insert into t values ('7'), ('1.5'), (''), ('40000')");
  const auto snapshot = Open("t");
  Columns columns = snapshot->table().columns;
  columns[0].type = {Type::kInt16};
  const Range range = snapshot->Split(columns).at(0);
  Rows rows;
  snapshot->OpenReader()->Read(range, columns, [&](Batch& batch) {
    AppendRows(batch, rows);
    for (const BadValue& bad : batch.bad_values) rows.at(bad.row) += " for " + bad.text;
  });
  EXPECT_EQ(rows, (Rows{"[7]", "NULL for 1.5", "NULL for ", "NULL for 40000"}));
}

TEST_P(SourceTest, ACancelledReadThrowsAndTheSourceStaysGood) {
  const Rows rows = Fill("t");
  Sql("create view huge as select a.id from t a, t b");
  {
    Cancel cancel;
    const auto snapshot = source_->Open(FindTable(*source_, "huge", cancel).name, {}, cancel);
    const Columns& columns = snapshot->table().columns;
    const Range range = snapshot->Split(columns).at(0);
    const auto read = [&] {
      snapshot->OpenReader()->Read(range, columns, [&](Batch&) { cancel.Raise(); });
    };
    EXPECT_EQ(KindThrown(read), Error::Kind::kCancelled);
  }
  EXPECT_EQ(Difference(ReadAll(*Open("t")), rows), "");
}

TEST_P(SourceTest, FindsATableHoweverItIsWritten) {
  Sql(R"(create table "Orders" (a int); create table "a.b" (a int); create table "q""\," (a int);
         create view v as select 1 as a)");
  const auto find = [&](const std::string& name) { return FindTable(*source_, name, cancel_); };
  for (const char* written : {"Orders", "ORDERS", "\"Orders\""}) {
    EXPECT_EQ(find(written).name.name, "Orders");
    EXPECT_EQ(find(find(written).name.Display()).name.name, "Orders");
  }
  EXPECT_EQ(find("a.b").name.name, "a.b");
  EXPECT_EQ(find(R"("q""\,")").name.name, R"(q"\,)");
  EXPECT_EQ(ReadAll(*Open(R"(q"\,)")), Rows{});
  EXPECT_TRUE(find("v").is_view);
  EXPECT_EQ(KindThrown([&] { find("Order"); }), Error::Kind::kUsage);
}

TEST_P(SourceTest, ReadsATableNamedLikeSomethingInItsOwnQueries) {
  Sql("create table spile_rows (c1 int, c0 int); insert into spile_rows values (1, 2)");
  EXPECT_EQ(ReadAll(*Open("spile_rows")), Rows{"[1][2]"});
}

class PostgresTest : public SourceTest {};
INSTANTIATE_TEST_SUITE_P(, PostgresTest, testing::Values(Implementation{"Postgres", MakePostgres}));

TEST_P(PostgresTest, BinaryAndTextGiveTheSameValues) {
  Sql(R"(select setseed(0);
         create table t as select
           (r * 9.9)::numeric(2,1) a, (r * 1e6)::numeric(10,3) b, (r * 1e16)::numeric(18,2) c,
           (r * 1e24)::numeric(34,10) d, (r * 1e9)::numeric(7,-2) e, (r / 1e3)::numeric(4,6) f,
           (r * 1e18)::bigint g, (r * 3e4)::smallint h, round(r, 30)::float4 i, r::float8 j, r > 0 k,
           date '2000-01-01' + (r * 2e6)::int l, time '12:00' + r * interval '11 hours' m,
           timestamp '2000-01-01' + r * interval '2000000 days' n,
           timestamptz '1970-01-01' + r * interval '2000000 days' o, r::text p, r::text::bytea q
         from (select case when s % 9 <> 0
                      then (0.999 * (2 * random() - 1) ^ (1 + 2 * (s % 20)))::numeric end r
               from generate_series(1, 3000) s) x;
         create view as_text as select *, null::json z from t)");
  const auto snapshot = Open("t");
  ASSERT_TRUE(BinaryCopyDecoder::Suits(snapshot->table().columns));
  Rows rows = ReadAll(*snapshot);
  for (std::string& row : rows) row += "NULL";
  EXPECT_EQ(Difference(ReadAll(*Open("as_text")), Sorted(rows)), "");
}

}  // namespace
}  // namespace spile
