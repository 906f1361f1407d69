#include "db/dialect.h"

namespace spile {
namespace {

class Postgres final : public Dialect {
 public:
  std::string Name() const override { return "postgresql"; }

  // Without pg_read_all_stats, a role sees the start of its own sessions' transactions alone. The
  // reset value of the zone is what the session had before it was set to UTC.
  SourceTime AskTime(Connection& connection) const override {
    const SqlRow row = connection.Query(R"(
        select (extract(epoch from now()) * 1e6)::bigint,
               extract(epoch from (now() at time zone reset_val) - (now() at time zone 'UTC'))::bigint,
               (extract(epoch from least(
                   (select min(xact_start) from pg_catalog.pg_stat_activity
                    where datname = current_database() and pid <> pg_catalog.pg_backend_pid()
                      and backend_type <> 'autovacuum worker'),
                   (select min(prepared) from pg_catalog.pg_prepared_xacts
                    where database = current_database()))) * 1e6)::bigint
        from pg_catalog.pg_settings where name = 'TimeZone')")[0];
    return {row.Integer(0), row.Integer(1) * kSecond,
            row.IsNull(2) ? std::nullopt : std::optional(row.Integer(2))};
  }

  // Behind a view or partitions it is not known which tables count, so any writer does.
  bool HasOpenWriter(Connection& connection, const std::string& table) const override {
    return !connection
                .Query(R"(
        select from pg_catalog.pg_locks, pg_catalog.pg_class c
        where c.oid = $1::regclass and mode = 'RowExclusiveLock'
          and database = (select oid from pg_catalog.pg_database where datname = current_database())
          and (relation = c.oid or relkind <> 'r' or relhassubclass) limit 1)",
                       {table})
                .empty();
  }

  std::string IsNumber(const std::string& value) const override {
    return "(select typcategory = 'N' from pg_catalog.pg_type where oid = pg_typeof(" + value +
           "))";
  }
  std::string LiteralOf(const std::string& value) const override {
    return "pg_catalog.quote_literal(" + value + ")";
  }
  std::string InUtc(const std::string& value) const override { return value; }
};

}  // namespace

const Dialect& PostgresDialect() {
  static const Postgres kDialect;
  return kDialect;
}

}  // namespace spile
