#include "delta/trigger/sqlite_conflicts.h"

#include <fmt/format.h>

namespace spile {
namespace {

// What SQLite tells of an index only as the text of its CREATE statement.
struct IndexText {
  std::vector<std::string> terms;
  std::string where;
};

// The next token of `sql`, which it removes: a quoted text whole, a comment as a space, else a
// byte.
std::string_view TakeToken(std::string_view& sql) {
  const auto up_to = [&](std::string_view end, size_t from) {
    const size_t size =
        std::min(std::min(sql.find(end, from), sql.size()) + end.size(), sql.size());
    const std::string_view token = sql.substr(0, size);
    sql.remove_prefix(size);
    return token;
  };
  if (sql.starts_with("--") || sql.starts_with("/*")) {
    up_to(sql[0] == '-' ? "\n" : "*/", 2);
    return " ";
  }
  if (sql[0] == '[') return up_to("]", 1);
  return up_to(sql.substr(0, 1), sql[0] == '\'' || sql[0] == '"' || sql[0] == '`' ? 1 : 0);
}

std::string WithoutOrder(std::string_view term) {
  term = Trim(term);
  for (const std::string_view order : {"asc", "desc"}) {
    if (!ToLower(term).ends_with(order) || term.size() == order.size()) continue;
    const std::string_view rest = term.substr(0, term.size() - order.size());
    if (std::string_view(" \t\r\n)]'\"`").find(rest.back()) != std::string_view::npos)
      return std::string(rest);
  }
  return std::string(term);
}

IndexText ReadIndex(std::string_view sql) {
  IndexText index;
  std::string text;
  bool past_terms = false;
  for (int depth = 0; !sql.empty();) {
    const std::string_view token = TakeToken(sql);
    if (!past_terms && depth == 1 && (token == "," || token == ")")) {
      index.terms.push_back(WithoutOrder(std::exchange(text, "")));
      past_terms = token == ")";
    } else if (past_terms || depth > 0) {
      text += token;
    }
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
  }
  const std::string_view tail = Trim(text);
  if (!tail.empty()) index.where = tail.substr(std::string_view("where").size());
  return index;
}

// REPLACE puts a default in the place of a forbidden NULL, after the trigger has run. These are the
// conditions under which that can change an index's `term`, whose `name` is empty for an
// expression.
std::vector<std::string> TakesDefault(const SqlRows& defaulted, const std::string& term,
                                      const std::string& name) {
  std::vector<std::string> conditions;
  for (const SqlRow& column : defaulted) {
    if (name.empty() ? ToLower(term).find(ToLower(column.Text(0))) != std::string::npos
                     : name == column.Text(0))
      conditions.push_back("new." + QuoteName(column.Text(0)) + " is null");
  }
  return conditions;
}

}  // namespace

std::vector<std::string> ConflictsWithNew(Connection& connection, const SqliteTable& table) {
  std::vector<std::string> conflicts;
  if (!table.row_id.empty()) conflicts.push_back(fmt::format("{0} = new.{0}", table.row_id));
  std::vector<std::string> values;
  values.reserve(table.table.columns.size());
  for (const Column& column : table.table.columns)
    values.push_back(fmt::format("new.{0} as {0}", QuoteName(column.name)));
  const SqlRows defaulted = connection.Query(
      "select name from pragma_table_info($1) where \"notnull\" and dflt_value is not null",
      {table.table.name.name});

  for (const SqlRow& index : connection.Query(
           "select i.name, sql from pragma_index_list($1) as i left join sqlite_schema as s "
           "on s.name = i.name and type = 'index' where \"unique\" order by 1",
           {table.table.name.name})) {
    const IndexText text = ReadIndex(index.Text(1));
    std::vector<std::string> conditions;
    std::vector<std::string> certain;  // Those that no default can change.
    std::vector<std::string> takes_default;
    for (const SqlRow& part : connection.Query(
             "select name, coll from pragma_index_xinfo($1) where key", {index.Text(0)})) {
      const std::string term =
          part.IsNull(0) ? text.terms.at(conditions.size()) : QuoteName(part.Text(0));
      const std::string wanted =
          part.IsNull(0) ? fmt::format("(select {} from (select {}))", term, Join(values, ", "))
                         : "new." + term;
      conditions.push_back(
          fmt::format("({}) = {} collate {}", term, wanted, QuoteName(part.Text(1))));
      const std::vector<std::string> nulls = TakesDefault(defaulted, term, part.Text(0));
      if (nulls.empty()) certain.push_back(conditions.back());
      takes_default.insert(takes_default.end(), nulls.begin(), nulls.end());
    }
    if (!text.where.empty()) conditions.push_back("(" + text.where + ")");
    conflicts.push_back(Join(conditions, " and "));
    if (takes_default.empty()) continue;
    certain.push_back("(" + Join(takes_default, " or ") + ")");
    conflicts.push_back(Join(certain, " and "));
  }
  return conflicts;
}

}  // namespace spile
