#include "delta/trigger/sqlite_triggers.h"

#include <fmt/format.h>

#include <cctype>

#include "delta/trigger/sqlite_conflicts.h"

namespace spile {
namespace {

constexpr std::string_view kNow = "strftime('%Y-%m-%d %H:%M:%f', 'now')";

class TriggerWriter {
 public:
  TriggerWriter(const std::string& name, const SqliteTable& table)
      : name_(name),
        table_(table),
        from_(QuoteName(table.table.name.name)),
        count_(table.table.columns.size()) {}

  std::string Create(const std::string& trigger, std::string_view when,
                     const std::string& body) const {
    return fmt::format("CREATE TRIGGER {} {} on {} begin\n{}end", trigger, when, from_, body);
  }

  std::string NoteDoomed(char op, const std::vector<std::string>& conflicts) const {
    std::string sql = ForgetDoomed(op);
    // SQLite computes a generated column of `new` from only those columns that the trigger names.
    if (op == 'U') sql += "  select " + Values("new") + ";\n";
    std::string noted =
        op == 'U' ? " and not (" + Identity(from_) + " = " + Identity("old") + ")" : "";
    for (const std::string& conflict : conflicts) {
      sql += fmt::format("  insert into {}_doomed select '{}', {}, {} from {} where {}{};\n", name_,
                         op, table_.row_id.empty() ? "null" : table_.row_id, Values(from_), from_,
                         conflict, noted);
      noted += " and (" + conflict + ") is not true";
    }
    return sql;
  }

  // The doomed rows that are gone, or whose place the new row has taken.
  std::string LogDisplaced(char op) const {
    return fmt::format(
               "  insert into {0} (op, changed_at, {1}) select 'D', {2}, {1} from {0}_doomed as "
               "doomed\n"
               "  where op = '{3}' and ({4} = {5} or not exists (select 1 from {6} where {7} = "
               "{5}));\n",
               name_, NumberedColumns("old", count_), kNow, op, Identity("new"),
               DoomedIdentity("doomed"), from_, Identity(from_)) +
           ForgetDoomed(op);
  }

  // With recursive_triggers on, a displaced row does fire its trigger, and must not be logged
  // twice.
  std::string ForgetDeleted() const {
    return fmt::format("  delete from {0}_doomed where {1} = {2};\n", name_, Identity("old"),
                       DoomedIdentity(name_ + "_doomed"));
  }

  std::string Log(char op, const std::vector<std::string>& images) const {
    std::string columns;
    std::string values;
    for (const std::string& image : images) {
      columns += ", " + NumberedColumns(image, count_);
      values += ", " + Values(image);
    }
    return fmt::format("  insert into {} (op, changed_at{})\n  values ('{}', {}{});\n", name_,
                       columns, op, kNow, values);
  }

 private:
  std::string ForgetDoomed(char op) const {
    return fmt::format("  delete from {}_doomed where op = '{}';\n", name_, op);
  }

  static std::string Qualified(const std::string& row, const std::vector<std::string>& names) {
    std::vector<std::string> values;
    values.reserve(names.size());
    for (const std::string& name : names) values.push_back(row + "." + QuoteName(name));
    return Join(values, ", ");
  }

  std::string Values(const std::string& row) const {
    return Qualified(row, NamesOf(table_.table.columns));
  }

  std::string Identity(const std::string& row) const {
    return table_.row_id.empty() ? "(" + Qualified(row, table_.clustered_by) + ")"
                                 : row + "." + table_.row_id;
  }

  std::string DoomedIdentity(const std::string& row) const {
    if (!table_.row_id.empty()) return row + ".place";
    const Columns& columns = table_.table.columns;
    std::vector<std::string> names;
    names.reserve(table_.clustered_by.size());
    for (const std::string& name : table_.clustered_by)
      names.push_back(fmt::format("old_{}", Named(columns, name) - columns.data() + 1));
    return "(" + Qualified(row, names) + ")";
  }

  const std::string& name_;
  const SqliteTable& table_;
  const std::string from_;
  const size_t count_;
};

bool HasWord(const std::string& text, const std::string& word, size_t from) {
  const auto in_name = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = from; (at = text.find(word, at)) != std::string::npos; ++at) {
    if (!in_name(at - 1) && !in_name(at + word.size())) return true;
  }
  return false;
}

}  // namespace

std::string NumberedColumns(const std::string& prefix, size_t count) {
  std::vector<std::string> names;
  for (size_t i = 1; i <= count; ++i) names.push_back(fmt::format("{}_{}", prefix, i));
  return Join(names, ", ");
}

std::map<std::string, std::string> SqliteTriggers(Connection& connection, const std::string& name,
                                                  const SqliteTable& table) {
  const std::vector<std::string> conflicts = ConflictsWithNew(connection, table);
  const TriggerWriter writer(name, table);
  std::map<std::string, std::string> triggers;
  const auto add = [&](const char* ending, std::string_view when, const std::string& body) {
    triggers[name + ending] = writer.Create(name + ending, when, body);
  };
  add("_bi", "before insert", writer.NoteDoomed('I', conflicts));
  add("_bu", "before update", writer.NoteDoomed('U', conflicts));
  add("_i", "after insert", writer.LogDisplaced('I') + writer.Log('I', {"new"}));
  add("_u", "after update", writer.LogDisplaced('U') + writer.Log('U', {"old", "new"}));
  add("_d", "after delete", writer.ForgetDeleted() + writer.Log('D', {"old"}));
  return triggers;
}

// SQLite runs the triggers of a table from the newest to the oldest.
std::string FindInterferingTrigger(Connection& connection, const std::string& name,
                                   const std::string& table) {
  const std::string users = "type = 'trigger' and name not glob 'spile_*'";
  // A write to any table with triggers of its own can lead back here.
  std::vector<std::string> words = {"ignore", "fail", ToLower(table)};
  for (const SqlRow& row : connection.Query("select tbl_name from sqlite_schema where " + users))
    words.push_back(ToLower(row.Text(0)));
  for (const SqlRow& trigger : connection.Query(
           "select name, sql from sqlite_schema where tbl_name = $2 collate nocase and " + users +
               " and rowid > (select rowid from sqlite_schema where name = $1)",
           {name + "_i", table})) {
    const std::string sql = ToLower(trigger.Text(1));
    const size_t body = sql.find("begin");
    if (!HasWord(sql.substr(0, body), "after", 0)) continue;
    for (const std::string& word : words) {
      if (HasWord(sql, word, body)) return trigger.Text(0);
    }
  }
  return {};
}

}  // namespace spile
