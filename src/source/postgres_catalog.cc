#include "source/postgres_catalog.h"

#include <algorithm>

#include "source/postgres_types.h"
#include "source/select.h"

namespace spile {
namespace {

using enum pg::TypeId;

// A type modifier counts the four bytes of a value's header. -1 means that there is none.
constexpr int kHeader = 4;

Type NativeType(int64_t id, int modifier) {
  switch (id) {
    case kBool:
      return {Type::kBool};
    case kBytea:
      return {Type::kBytes};
    case kInt2:
      return {Type::kInt16};
    case kInt4:
      return {Type::kInt32};
    case kInt8:
    case kOid:
      return {Type::kInt64};
    case kFloat4:
      return {Type::kFloat32};
    case kFloat8:
      return {Type::kFloat64};
    case kDate:
      return {Type::kDate};
    case kTime:
      return {Type::kTime};
    case kTimestamp:
      return {Type::kTimestamp};
    case kTimestampTz:
      return {Type::kTimestampTz};
    case kNumeric:
      if (modifier < kHeader) return {Type::kText};
      // The precision is in the high half, and the scale in the low 11 bits, with a sign.
      return Type::Numeric((modifier - kHeader) >> 16,
                           (((modifier - kHeader) & 0x7FF) ^ 1024) - 1024);
    default:
      return {Type::kText};
  }
}

std::string ArrayLiteral(const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  for (const std::string& text : texts) {
    std::string item = "\"";
    for (const char c : text) item.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    items.push_back(item + '"');
  }
  return "{" + Join(items, ",") + "}";
}

}  // namespace

std::vector<TableEntry> ListPostgresTables(Connection& connection,
                                           const std::vector<std::string>& names,
                                           const std::string& default_schema) {
  const std::string sql = R"(
      select n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid), c.relkind in ('v', 'm'),
             exists (select from pg_catalog.pg_inherits where inhrelid = c.oid),
             pg_catalog.obj_description(c.oid, 'pg_class')
      from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
      where c.relkind in ('r', 'p', 'v', 'm', 'f') and c.relpersistence <> 't' and )";
  const SqlRows rows =
      names.empty()
          ? connection.Query(
                sql +
                "n.nspname not in ('pg_catalog', 'information_schema', 'spile') order by 1, 2")
          : connection.Query(sql + "c.relname = any ($1::name[])", {ArrayLiteral(names)});
  // The default schema, too, is taken in another letter case only if it does not exist as written.
  const bool exact_schema =
      !default_schema.empty() &&
      !connection.Query("select from pg_catalog.pg_namespace where nspname = $1", {default_schema})
           .empty();
  std::vector<TableEntry> tables;
  for (const SqlRow& row : rows) {
    const std::string schema = row.Text(0);
    const bool in_default =
        exact_schema ? schema == default_schema : ToLower(schema) == ToLower(default_schema);
    tables.push_back({.name = {schema, row.Text(1)},
                      .is_default = default_schema.empty() ? row.Bool(2) : in_default,
                      .is_view = row.Bool(3),
                      .is_part = row.Bool(4),
                      .description = row.Text(5)});
  }
  return tables;
}

Table DescribePostgresTable(Connection& connection, const TableName& name) {
  // The recursion goes from a domain down to its base type.
  const SqlRows rows = connection.Query(R"(
      with recursive base (number, type, modifier) as (
          select attnum, atttypid, atttypmod from pg_catalog.pg_attribute
          where attrelid = $1::regclass and attnum > 0 and not attisdropped
        union all
          select number, typbasetype, typtypmod
          from base join pg_catalog.pg_type t on t.oid = type and typtype = 'd')
      select attname, pg_catalog.format_type(atttypid, atttypmod), type, modifier, not attnotnull,
             exists (select from pg_catalog.pg_constraint
                     where conrelid = attrelid and contype = 'p' and attnum = any (conkey)),
             pg_catalog.col_description(attrelid, attnum),
             (select pg_catalog.obj_description($1::regclass, 'pg_class'))
      from base join pg_catalog.pg_type t on t.oid = type and typtype <> 'd'
           join pg_catalog.pg_attribute on attrelid = $1::regclass and attnum = number
      order by attnum)",
                                        {QuoteTable(name)});
  Table table{.name = name};
  for (const SqlRow& row : rows) {
    const int64_t id = row.Integer(2);
    const auto modifier = static_cast<int>(row.Integer(3));
    const Type type = NativeType(id, modifier);
    const bool counted = (id == kChar || id == kVarchar) && modifier >= kHeader;
    table.columns.push_back({.name = row.Text(0),
                             .source_type = row.Text(1),
                             .source_type_id = id,
                             .native = type,
                             .type = type,
                             .length = counted ? modifier - kHeader : type.precision,
                             .nullable = row.Bool(4),
                             .key = row.Bool(5),
                             .description = row.Text(6)});
    table.description = row.Text(7);
  }
  return table;
}

PostgresStorage MeasurePostgresTable(Connection& connection, const TableName& name) {
  // pg_relation_filenode sees the present, and pg_class the snapshot.
  const SqlRow row = connection.Query(R"(
      with recursive tree (id) as (
          select $1::regclass::oid
        union
          select inhrelid from pg_catalog.pg_inherits join tree on inhparent = id)
      select bool_and(relkind in ('r', 'm') and relam = 2)
                 and pg_catalog.has_table_privilege($1::regclass, 'select'),
             max(pg_catalog.pg_relation_size(oid)) / current_setting('block_size')::int,
             sum(pg_catalog.pg_table_size(oid)), sum(greatest(reltuples, 0))::bigint,
             bool_or(relfilenode <> 0 and relfilenode <> pg_catalog.pg_relation_filenode(oid))
      from pg_catalog.pg_class where oid = any (array(select id from tree)) and relkind <> 'p')",
                                      {QuoteTable(name)})[0];
  return {.pages = row.Bool(0) ? row.Integer(1) : 0,
          .bytes = row.Integer(2),
          .estimated_rows = row.Integer(3),
          .rewritten = row.Bool(4)};
}

}  // namespace spile
