#include "source/select.h"

#include "db/connection.h"

namespace spile {

std::string QuoteTable(const TableName& name) {
  return (name.schema.empty() ? "" : QuoteName(name.schema) + ".") + QuoteName(name.name);
}

std::string QuoteNames(const std::vector<std::string>& names) {
  std::vector<std::string> quoted;
  quoted.reserve(names.size());
  for (const std::string& name : names) quoted.push_back(QuoteName(name));
  return Join(quoted, ", ");
}

std::string Where(const std::string& select, std::vector<std::string> conditions) {
  std::erase(conditions, "");
  return conditions.empty() ? select : select + " where (" + Join(conditions, ") and (") + ")";
}

std::vector<Range> SplitAt(const std::string& select, const std::string& where,
                           const std::string& key, const std::vector<std::string>& bounds) {
  std::vector<Range> ranges;
  for (size_t i = 0; i <= bounds.size(); ++i) {
    std::vector<std::string> conditions = {where};
    if (i > 0) conditions.push_back(key + " >= " + bounds[i - 1]);
    if (i < bounds.size()) conditions.push_back(key + " < " + bounds[i]);
    ranges.push_back(Where(select, conditions));
  }
  return ranges;
}

}  // namespace spile
