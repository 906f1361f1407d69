#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/layout.h"
#include "delta/trigger/capture.h"
#include "delta/trigger/sqlite_triggers.h"
#include "delta/trigger/view.h"
#include "source/select.h"

namespace spile {
namespace {

// A table has at most 2,000 columns, and a shadow table has each twice.
constexpr size_t kMostColumns = 998;
constexpr size_t kOwnColumns = 3;

// Of two fingerprints. ADD COLUMN inserts its text at one place in the CREATE statement.
bool OnlyAddsColumns(const Json& before, const Json& now) {
  if (now.at("Columns") <= before.at("Columns")) return false;
  const std::string was = before.at("Create");
  const std::string is = now.at("Create");
  const size_t same = std::ranges::mismatch(was, is).in1 - was.begin();
  return is.substr(same).ends_with(was.substr(same));
}

// There is one writer at a time, so a snapshot holds all ids up to its greatest, which is its mark.
// AUTOINCREMENT keeps an emptied table from using them again.
class SqliteCapture final : public Capture {
 public:
  SqliteCapture(std::string name, TableName table)
      : name_(std::move(name)), table_(std::move(table)) {}

  std::string Shadow() const override { return name_; }
  std::string Claims() const override { return name_ + "_claims"; }

  std::vector<std::string> InstallSql(Connection& connection) const override {
    const SqliteTable table = Describe(connection);
    const size_t count = table.table.columns.size();
    std::vector<std::string> sql = {BeginWriting()};
    AddDrops(connection, "name glob $1 || '*'", sql);
    sql.push_back(fmt::format(
        "create table {} (id integer primary key autoincrement, op, changed_at, {}, {})", name_,
        NumberedColumns("old", count), NumberedColumns("new", count)));
    sql.push_back("create table " + Claims() + " (token text not null, purged integer not null)");
    AddTriggers(connection, table, sql);
    sql.emplace_back("commit");
    return sql;
  }

  std::vector<std::string> RemoveSql(Connection& connection) const override {
    std::vector<std::string> sql = {BeginWriting()};
    AddDrops(connection, "name glob $1 || '*'", sql);
    if (sql.size() == 1) return {};
    sql.emplace_back("commit");
    return sql;
  }

  bool Exists(Connection& connection) const override {
    Describe(connection);
    return connection
               .Query(
                   "select count(*) from sqlite_schema where name in ($1, $1 || '_claims', $1 || "
                   "'_doomed')",
                   {name_})[0]
               .Integer(0) == 3;
  }

  std::string Fault(Connection& connection) const override {
    SqliteTable table = Describe(connection);
    table.table.columns.resize(std::min(table.table.columns.size(), Captured(connection)));
    for (const auto& [trigger, sql] : SqliteTriggers(connection, name_, table)) {
      const SqlRows found =
          connection.Query("select sql from sqlite_schema where name = $1", {trigger});
      if (found.empty()) return "the trigger " + trigger + " is gone";
      if (found[0].Text(0) != sql)
        return "the trigger " + trigger + " no longer fits the table or its unique indexes";
    }
    const std::string other = FindInterferingTrigger(connection, name_, table_.name);
    return other.empty() ? ""
                         : "the newer trigger " + other +
                               " runs before spile's, and can change the same rows";
  }

  bool LacksColumns(Connection& connection) const override {
    return Captured(connection) < Describe(connection).table.columns.size();
  }

  // The triggers did not log the new columns, so the last change of each row gets them from the
  // row.
  void FollowColumns(Connection& connection) const override {
    if (!LacksColumns(connection)) return;
    connection.Query(BeginWriting());
    const SqliteTable described = Describe(connection);
    const Table& table = described.table;
    std::vector<std::string> sql;
    if (Fault(connection).empty()) {
      const std::vector<std::string> key = KeyOf(table.columns);
      for (size_t i = Captured(connection); i < table.columns.size(); ++i) {
        sql.push_back(
            fmt::format("alter table {0} add old_{1}; alter table {0} add new_{1}", name_, i + 1));
        if (key.empty()) continue;
        sql.push_back(
            fmt::format("update {0} set new_{1} = (select {2} from {3} where ({4}) = ({5})) "
                        "where id in (select max(id) from {0} where op <> 'D' group by {5})",
                        name_, i + 1, QuoteName(table.columns[i].name), QuoteTable(table_),
                        QuoteNames(key), Image(name_ + ".new", table, key)));
      }
      AddDrops(connection, "name glob $1 || '_*' and name <> $1 || '_claims'", sql);
      AddTriggers(connection, described, sql);
    }
    sql.emplace_back("commit");
    for (const std::string& statement : sql) connection.Query(statement);
  }

  std::string DefinitionOf(Connection& connection, const TableName& view) const override {
    return connection
        .Query("select sql from sqlite_schema where type in ('view', 'table') and name = $1",
               {view.name})[0]
        .Text(0);
  }

  std::string Mark(Connection& connection) const override {
    return connection
        .Query(
            "select max(coalesce((select seq from sqlite_sequence where name = $1), 0), "
            "coalesce((select max(id) from " +
                name_ + "), 0))",
            {name_})[0]
        .Text(0);
  }

  // Fault compares the triggers' text, but a rebuild can put them back as they were.
  Json Fingerprint(Connection& connection) const override {
    const SqlRow row = connection.Query(
        "select sql, (select count(*) from pragma_table_xinfo($1)) from sqlite_schema "
        "where type = 'table' and name = $1",
        {table_.name})[0];
    return {{"Create", row.Text(0)}, {"Columns", row.Integer(1)}};
  }

  std::string Lapse(Connection& connection, const std::string& mark,
                    const Json& before) const override {
    const Json now = Fingerprint(connection);
    if (now != before && !OnlyAddsColumns(before, now))
      return "the table was rebuilt, or altered other than by adding columns";
    const int64_t pending =
        connection.Query(Where("select count(*) from " + name_, {Pending(mark)}))[0].Integer(0);
    if (pending == *ToInteger(Mark(connection)) - ToInteger(mark).value_or(0)) return {};
    return "rows of the shadow table were deleted before they were read";
  }

  Backlog Measure(Connection& connection, const std::string& mark) const override {
    // SQLite tells no table's size; the latest rows stand for all.
    std::string lengths = "32";
    for (size_t i = 1, count = Captured(connection); i <= count; ++i) {
      lengths += fmt::format(" + coalesce(octet_length(coalesce(new_{0}, old_{0})), 0)", i);
    }
    const SqlRow row =
        connection.Query(fmt::format("select count(*), (select cast(avg(n) as integer) from "
                                     "(select {1} as n from {0} order by id desc limit 100)), "
                                     "cast((unixepoch('subsec') - unixepoch(min(changed_at), "
                                     "'subsec')) * 1e6 as integer) from {0} where {2}",
                                     name_, lengths, Pending(mark)))[0];
    const int64_t bytes = row.Integer(0) * row.Integer(1);
    return {.rows = row.Integer(0), .bytes = bytes, .age = row.Integer(2), .table_bytes = bytes};
  }

  std::string Pending(const std::string& mark) const override {
    return fmt::format("id > {}", ToInteger(mark).value_or(0));
  }

  std::string NotPending(const Table& table, const std::string& mark) const override {
    std::vector<std::string> row;
    std::vector<std::string> image;
    for (const Column& column : table.columns) {
      row.push_back("quote(" + QuoteName(column.name) + ")");
      image.push_back("quote(" + Logged("new", table, column.name) + ")");
    }
    return fmt::format("concat_ws(',', {}) not in (select concat_ws(',', {}) from {} where {})",
                       Join(row, ", "), Join(image, ", "), name_, Pending(mark));
  }

  std::string Touches(const Table& table, const std::vector<std::string>& key,
                      const std::string& mark) const override {
    return fmt::format(
        "with images (spile_order, spile_time, {0}) as ("
        "select 2 * id, changed_at, {1} from {3} where op <> 'I' and {4} union all "
        "select 2 * id + 1, changed_at, {2} from {3} where op <> 'D' and {4}) select * from images",
        QuoteNames(key), Image("old", table, key), Image("new", table, key), name_, Pending(mark));
  }

  Drain PlanDrain(Connection& /*connection*/, const Table& table, const Columns& columns,
                  const std::string& mark) const override {
    return {DrainQuery(fmt::format("select op, changed_at, 0, {}, {} from {} where {} order by id",
                                   Image("old", table, NamesOf(columns)),
                                   Image("new", table, NamesOf(columns)), name_, Pending(mark)),
                       columns)};
  }

  std::string BeginWriting() const override { return "begin immediate"; }

  void Purge(Connection& connection, const std::string& mark) const override {
    // A statement that ends under OR FAIL keeps its rows, but does not count them here. If it
    // was the first to log, there is no counter yet.
    connection.Query(
        "insert into sqlite_sequence select $1, 0 "
        "where not exists (select 1 from sqlite_sequence where name = $1)",
        {name_});
    connection.Query(
        "update sqlite_sequence set seq = max(seq, cast($2 as integer)) where name = $1",
        {name_, mark});
    connection.Query(
        fmt::format("delete from {} where id <= {}", name_, ToInteger(mark).value_or(0)));
  }

 private:
  SqliteTable Describe(Connection& connection) const {
    // Reading the catalogue's table makes the connection notice a changed schema.
    connection.Query("select 1 from sqlite_schema limit 1");
    SqliteTable table = DescribeSqliteTable(connection, table_);
    if (table.row_id.empty() && table.clustered_by.empty()) throw CannotCarryTriggers(table_);
    if (table.table.columns.size() > kMostColumns) {
      throw Error::Usage(
          fmt::format("a trigger delta in SQLite takes tables of up to {} columns", kMostColumns));
    }
    // Such an action runs, and is logged, before the update that caused it.
    if (!connection
             .Query(R"(select 1 from pragma_foreign_key_list($1) where "table" = $1 collate nocase
                             and on_update not in ('NO ACTION', 'RESTRICT'))",
                    {table_.name})
             .empty()) {
      throw Error::Usage(table_.name +
                             " has a foreign key to itself with an ON UPDATE action, whose changes "
                             "SQLite's triggers see out of order",
                         "use a column delta or a full load");
    }
    return table;
  }

  // How many of the table's columns the shadow table has.
  size_t Captured(Connection& connection) const {
    captured_ =
        (connection.Query("select count(*) from pragma_table_info($1)", {name_})[0].Integer(0) -
         kOwnColumns) /
        2;
    return captured_;
  }

  // NULL for a column that the shadow table did not have when it was last looked at.
  std::string Logged(const std::string& image, const Table& table, const std::string& name) const {
    const size_t place = Named(table.columns, name) - table.columns.data() + 1;
    return place <= captured_ ? fmt::format("{}_{}", image, place) : "null";
  }

  std::string Image(const std::string& image, const Table& table,
                    std::vector<std::string> names) const {
    for (std::string& name : names) name = Logged(image, table, name);
    return Join(names, ", ");
  }

  // `which` is a condition on sqlite_schema, in which $1 is the capture's name.
  void AddDrops(Connection& connection, const std::string& which,
                std::vector<std::string>& sql) const {
    for (const SqlRow& row : connection.Query(
             "select type, name from sqlite_schema where type in ('trigger', 'table') and " +
                 which + " order by type desc",
             {name_})) {
      sql.push_back("drop " + row.Text(0) + " " + QuoteName(row.Text(1)));
    }
  }

  void AddTriggers(Connection& connection, const SqliteTable& table,
                   std::vector<std::string>& sql) const {
    sql.push_back(fmt::format("create table {}_doomed (op, place, {})", name_,
                              NumberedColumns("old", table.table.columns.size())));
    for (auto& [trigger, create] : SqliteTriggers(connection, name_, table))
      sql.push_back(std::move(create));
  }

  const std::string name_;
  const TableName table_;
  mutable size_t captured_ = 0;
};

}  // namespace

std::unique_ptr<Capture> MakeSqliteCapture(const std::string& name, const TableName& table) {
  return std::make_unique<SqliteCapture>(name, table);
}

}  // namespace spile
