#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/trigger/capture.h"
#include "delta/trigger/postgres_drain.h"
#include "delta/trigger/postgres_sql.h"
#include "source/select.h"

namespace spile {
namespace {

// The table of $1 and, if it is partitioned, all its partitions.
constexpr std::string_view kTree = R"(
    (select * from pg_catalog.pg_class where oid = any (array(
       select $1::regclass union select relid from pg_catalog.pg_partition_tree($1::regclass)))) as tree)";

constexpr const char* kPartitionGone = "a partition was detached or dropped with its rows";

class PostgresCapture final : public Capture {
 public:
  PostgresCapture(std::string name, TableName table)
      : name_(std::move(name)), table_(std::move(table)) {}

  std::string Shadow() const override { return "spile." + name_; }
  std::string Claims() const override { return Shadow() + "_claims"; }

  std::vector<std::string> InstallSql(Connection& connection) const override {
    RefuseUnfit(connection);
    const SqlRow facts =
        Ask(connection,
            "select current_user, bool_or(relpersistence = 'u'), bool_or(relkind = 'p'), "
            "exists (select from pg_catalog.pg_attribute where attrelid = $1::regclass "
            "and atttypid in ('money'::regtype, 'money[]'::regtype)) from {tree}")[0];
    std::vector<std::string> sql = Opening();
    if (SchemaComment(connection).empty()) {
      sql.emplace_back("create schema spile");
      sql.push_back("comment on schema spile is " + QuoteText(pg::kSchemaComment));
    } else if (Objects(connection) > 0) {
      AddRemoval(sql);
    }
    for (const char* statement : pg::kInstall) {
      sql.push_back(fmt::format(
          fmt::runtime(statement), fmt::arg("name", name_), fmt::arg("table", QuoteTable(table_)),
          fmt::arg("user", QuoteName(facts.Text(0))),
          fmt::arg("in_a_partition", facts.Bool(2) ? pg::kInAPartition : ""),
          // Changing the locale for each row is slow, so it is fixed only where it matters.
          fmt::arg("money", facts.Bool(3) ? " set lc_monetary from current" : ""),
          fmt::arg("persistence", facts.Bool(1) ? "unlogged " : "")));
    }
    sql.emplace_back("commit");
    return sql;
  }

  std::vector<std::string> RemoveSql(Connection& connection) const override {
    if (Objects(connection) == 0) return {};
    std::vector<std::string> sql = Opening();
    AddRemoval(sql);
    if (SchemaComment(connection)[0].Text(0) == pg::kSchemaComment)
      sql.emplace_back(pg::kRemoveSchemaIfEmpty);
    sql.emplace_back("commit");
    return sql;
  }

  bool Exists(Connection& connection) const override {
    constexpr int kTablesAndFunctions = 5;
    if (Objects(connection) == kTablesAndFunctions) return true;
    RefuseUnfit(connection);
    return false;
  }

  std::string Fault(Connection& connection) const override {
    RefuseUnfit(connection);
    const SqlRows faults = Ask(connection, R"(
        select 'the trigger {name}_' || letter || ' on ' || tree.oid::regclass || ' is '
               || case when t.oid is null then 'gone' else 'disabled, or no longer ENABLE ALWAYS' end
        from {tree} cross join (values ('i'), ('u'), ('d'), ('t')) as letters (letter)
             left join pg_catalog.pg_trigger t on tgrelid = tree.oid and tgname = '{name}_' || letter
        where tgenabled is distinct from 'A'
          and case letter when 't' then tree.oid = $1::regclass else relkind <> 'p' end
        union all
        select 'the table has become unlogged' from {tree}, pg_catalog.pg_class claims
        where claims.oid = '{shadow}_claims'::regclass
          and tree.relpersistence = 'u' and claims.relpersistence <> 'u'
        union all
        (select 'the shadow table comes from another server' from {shadow}
         where not pg_catalog.pg_visible_in_snapshot(xid, (select pg_catalog.pg_current_snapshot())) limit 1))");
    return faults.empty() ? "" : faults[0].Text(0);
  }

  std::string DefinitionOf(Connection& connection, const TableName& view) const override {
    return connection.Query("select pg_catalog.pg_get_viewdef($1::regclass)", {QuoteTable(view)})[0]
        .Text(0);
  }

  std::string Mark(Connection& connection) const override {
    return connection.Query("select pg_catalog.pg_current_snapshot()")[0].Text(0);
  }

  // A catalogue row's xmin changes with each change to it, such as disabling and enabling.
  Json Fingerprint(Connection& connection) const override {
    Json print = {
        {"Same", Json::object()}, {"Reals", Json::object()}, {"Partitions", Json::object()}};
    for (const SqlRow& row : Ask(connection, R"(
        select 'Same', 'the trigger ' || right(tgname, 1) || ' of table ' || tgrelid, t.oid || ' ' || t.xmin
        from pg_catalog.pg_trigger t, {tree} where tgrelid = tree.oid and starts_with(tgname, '{name}_')
        union all
        select 'Same', 'the function ' || proname, oid || ' ' || xmin from pg_catalog.pg_proc
        where proname in ('{name}_log', '{name}_truncated')
        union all
        select 'Same', 'the column ' || attname, attnum::text from pg_catalog.pg_attribute
        where attrelid = $1::regclass and attnum > 0 and not attisdropped
        union all
        select 'Table', fact, md5(string_agg(value, ',' order by attnum)) from pg_catalog.pg_attribute,
               lateral (values ('Types', atttypid || ' ' || atttypmod), ('Versions', xmin::text)) as facts (fact, value)
        where attrelid = $1::regclass and attnum > 0 group by fact
        union all
        select 'Reals', attname, '' from pg_catalog.pg_attribute
        where attrelid = $1::regclass and atttypid = 'real'::regtype
        union all
        select 'Table', 'File', relfilenode::text from {tree} where oid = $1::regclass
        union all
        select 'Partitions', oid::text, relfilenode::text from {tree}
        where oid <> $1::regclass and relkind <> 'p')")) {
      print[row.Text(0)][row.Text(1)] = row.Text(2);
    }
    print["Attributes"] =
        Ask(connection, "select relnatts from pg_catalog.pg_class where oid = $1::regclass")[0]
            .Integer(0);
    return print;
  }

  std::string Lapse(Connection& connection, const std::string& mark,
                    const Json& before) const override {
    const Json now = Fingerprint(connection);
    for (const auto& [id, file] : before.at("Partitions").items()) {
      if (!now.at("Partitions").contains(id)) return kPartitionGone;
    }
    // One that came and went since then has left only its logged rows.
    if (!Ask(connection, "select from {shadow} where " + Pending(mark) + R"(
        and (select relkind = 'p' from pg_catalog.pg_class where oid = $1::regclass)
        and part not in (select oid from {tree}) limit 1)")
             .empty()) {
      return kPartitionGone;
    }
    for (const auto& [thing, was] : before.at("Same").items()) {
      if (now.at("Same").value(thing, "") != was.get<std::string>())
        return thing + " was dropped, replaced or switched off for a time";
    }
    if (!Ask(connection, fmt::format(R"(
        select from pg_catalog.pg_attribute gone join pg_catalog.pg_attribute later using (attrelid)
        where attrelid = $1::regclass and gone.attisdropped and gone.attnum > {}
          and later.attnum > gone.attnum and not later.attisdropped)",
                                     before.at("Attributes").get<int>()))
             .empty()) {
      return "columns were added and dropped since the last run, so logged rows cannot be told "
             "apart";
    }
    // The text that was logged for a real is another number when it is read as a double.
    for (const auto& [column, unused] : before.at("Reals").items()) {
      if (!now.at("Reals").contains(column) && Measure(connection, mark).rows > 0) {
        return "the column " + column + " stopped being a real while changes were pending";
      }
    }
    // ALTER COLUMN .. USING changes values and fires no trigger. VACUUM FULL alters no column, and
    // a new type or column is a reason to rewrite that leaves the values as they were.
    const auto changed = [&](const char* fact) {
      return now.at("Table").at(fact) != before.at("Table").at(fact);
    };
    if (changed("File") && changed("Versions") && !changed("Types"))
      return "a column was altered and the table rewritten, which can change values";
    for (const auto& [id, file] : now.at("Partitions").items()) {
      const std::string was = before.at("Partitions").value(id, "");
      if (was != file.get<std::string>() && !IsAccountedFor(connection, mark, id, was.empty())) {
        return was.empty() ? "a partition was attached with rows in it"
                           : "a partition was truncated or rewritten by itself";
      }
    }
    return {};
  }

  Backlog Measure(Connection& connection, const std::string& mark) const override {
    const SqlRow row = connection.Query(Where(
        fmt::format("select count(*), sum(octet_length(coalesce(new_row, old_row))), "
                    "(extract(epoch from clock_timestamp() - min(changed_at)) * 1e6)::bigint, "
                    "pg_catalog.pg_total_relation_size('{0}') from {0}",
                    Shadow()),
        {mark.empty() ? "" : Pending(mark)}))[0];
    return {.rows = row.Integer(0),
            .bytes = row.Integer(1),
            .age = row.Integer(2),
            .table_bytes = row.Integer(3)};
  }

  std::string Pending(const std::string& mark) const override {
    return "not pg_catalog.pg_visible_in_snapshot(xid, " + QuoteText(mark) + ")";
  }

  std::string NotPending(const Table& /*table*/, const std::string& mark) const override {
    return fmt::format(
        "not exists (select from ({}) as spile_pending where spile_pending.new_row = "
        "row({}.*)::text)",
        PendingRows(mark), QuoteTable(table_));
  }

  std::string Touches(const Table& table, const std::vector<std::string>& key,
                      const std::string& mark) const override {
    return PostgresTouches(table, key, PendingRows(mark));
  }

  Drain PlanDrain(Connection& connection, const Table& table, const Columns& columns,
                  const std::string& mark) const override {
    return PlanPostgresDrain(connection, table, columns, PendingRows(mark));
  }

  std::string BeginWriting() const override { return "begin isolation level read committed"; }

  void Purge(Connection& connection, const std::string& mark) const override {
    connection.Query(fmt::format("delete from {} where not ({})", Shadow(), Pending(mark)));
  }

  // Every run scans both tables whole, so their dead rows cannot wait for autovacuum. The timeout
  // is for VACUUM's wait to shorten a table that writers hold.
  void Tidy(Connection& connection) const override {
    for (const auto& [table, most] : {std::pair(Shadow(), 2 * kMiB), {Claims(), 32 * kKiB}}) {
      if (connection.Query("select pg_catalog.pg_relation_size($1::regclass)", {table})[0].Integer(
              0) <= most)
        continue;
      connection.Query("set statement_timeout = '1s'");
      try {
        connection.Query("vacuum (skip_locked) " + table);
      } catch (const Error&) {
        // Ignored: the next request tries again, and a lost connection shows in the next statement.
      }
      connection.Query("set statement_timeout = 0");
    }
  }

 private:
  SqlRows Ask(Connection& connection, std::string_view sql) const {
    return connection.Query(fmt::format(fmt::runtime(sql), fmt::arg("tree", kTree),
                                        fmt::arg("name", name_), fmt::arg("shadow", Shadow())),
                            {QuoteTable(table_)});
  }

  std::string PendingRows(const std::string& mark) const {
    return Where("select * from " + Shadow(), {Pending(mark)});
  }

  static std::vector<std::string> Opening() { return {"begin", "set local lock_timeout = '3s'"}; }

  void AddRemoval(std::vector<std::string>& sql) const {
    for (const char* statement : pg::kRemove)
      sql.push_back(fmt::format(fmt::runtime(statement), fmt::arg("name", name_)));
  }

  // No row if there is no such schema.
  static SqlRows SchemaComment(Connection& connection) {
    return connection.Query(
        "select pg_catalog.obj_description(oid, 'pg_namespace') from pg_catalog.pg_namespace where "
        "nspname = 'spile'");
  }

  int64_t Objects(Connection& connection) const {
    return connection
        .Query(fmt::format(R"(
        select (select count(*) from pg_catalog.pg_class
                where relnamespace = n.oid and relname in ('{0}', '{0}_claims'))
             + (select count(*) from pg_catalog.pg_proc where pronamespace = n.oid
                and proname in ('{0}_log', '{0}_truncated', '{0}_emptied'))
        from (select pg_catalog.to_regnamespace('spile') as oid) as n)",
                           name_))[0]
        .Integer(0);
  }

  void RefuseUnfit(Connection& connection) const {
    const SqlRow row = Ask(connection, R"(
        select current_setting('server_version_num')::int < 130000, relkind not in ('r', 'p'),
               relkind = 'r' and exists (select from pg_catalog.pg_inherits where inhparent = oid)
        from pg_catalog.pg_class where oid = $1::regclass)")[0];
    if (row.Bool(0)) throw Error::Usage("a trigger delta needs PostgreSQL 13 or later");
    if (row.Bool(1)) throw CannotCarryTriggers(table_);
    if (row.Bool(2)) {
      throw Error::Usage(
          table_.Display() + " has child tables, whose changes its triggers do not see",
          "give each child an extractor of its own, or use a column delta");
    }
  }

  // Whether the rows of a partition that is new, or has new storage, all came through the log.
  bool IsAccountedFor(Connection& connection, const std::string& mark, const std::string& id,
                      bool is_new) const {
    const SqlRow row = connection.Query(fmt::format(R"(
        with pending as ({1}), truncated as (select max(id) as id from pending where op = 'T')
        select (select count(*) from {0} where tableoid = $1)
               = (select count(new_row) - count(old_row) from pending
                  where part = $1 and id > coalesce((table truncated), 0)),
               (table truncated) is not null)",
                                                    QuoteTable(table_), PendingRows(mark)),
                                        {id})[0];
    return row.Bool(0) && (is_new || row.Bool(1));
  }

  const std::string name_;
  const TableName table_;
};

}  // namespace

std::unique_ptr<Capture> MakePostgresCapture(const std::string& name, const TableName& table) {
  return std::make_unique<PostgresCapture>(name, table);
}

}  // namespace spile
