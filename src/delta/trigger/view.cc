#include "delta/trigger/view.h"

#include <fmt/format.h>

#include "base/error.h"
#include "delta/layout.h"
#include "source/select.h"

namespace spile {

void CheckViewKey(Connection& connection, const TableName& view, const Columns& columns,
                  const Table& base, bool look_at_rows) {
  const std::vector<std::string> key = KeyOf(columns);
  const bool in_base = std::ranges::all_of(
      key, [&](const std::string& name) { return Named(base.columns, name) != nullptr; });
  const std::string hint = "the view must have one row for each key of " + base.name.Display() +
                           ", with the key's columns under their own names; `key:` names them";
  if (key.empty() || !in_base) {
    throw Error::Usage(view.Display() + " has no key that is also in " + base.name.Display(), hint);
  }
  if (!look_at_rows) return;
  const std::string names = QuoteNames(key);
  if (!connection
           .Query(fmt::format("select 1 from {} group by {} having count(*) > 1 limit 1",
                              QuoteTable(view), names))
           .empty()) {
    throw Error::Usage(view.Display() + " has several rows for one " + names, hint);
  }
}

Task DrainThroughView(const TableName& view, const Columns& columns, const std::string& touches) {
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<std::string> matches;
  std::string there;
  for (const Column& column : columns) {
    const std::string name = QuoteName(column.name);
    before.push_back(column.key ? "t." + name : "null");
    after.push_back("v." + name);
    if (!column.key) continue;
    // SQLite compares by the left side's collation: first the index's, then the exact one.
    matches.push_back(fmt::format("v.{0} = t.{0} and t.{0} = v.{0}", name));
    there = "v." + name + " is not null";
  }
  // A key whose first image is an after image did not exist before.
  return DrainQuery(
      fmt::format(
          "select case when not ({there}) then 'D' when spile_first % 2 = 1 then 'I' else 'U' end, "
          "spile_last, 0, {before}, {after} "
          "from (select {key}, min(spile_order) as spile_first, max(spile_time) as spile_last "
          "from ({touches}) as touches group by {key}) as t left join {view} as v on {matches} "
          "where {there} or spile_first % 2 = 0 order by spile_first",
          fmt::arg("there", there), fmt::arg("before", Join(before, ", ")),
          fmt::arg("after", Join(after, ", ")), fmt::arg("key", QuoteNames(KeyOf(columns))),
          fmt::arg("touches", touches), fmt::arg("view", QuoteTable(view)),
          fmt::arg("matches", Join(matches, " and "))),
      columns);
}

Task DrainQuery(std::string sql, const Columns& columns) {
  return [sql = std::move(sql), &columns](Reader& reader, Shaper& out) {
    reader.Read(sql, Changes::LayoutFor(columns), [&](Batch& batch) { out.AddChanges(batch); });
  };
}

}  // namespace spile
