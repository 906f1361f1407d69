#include "source/source.h"

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"
#include "source/postgres.h"
#include "source/sqlite.h"

namespace spile {
namespace {

std::string Unquote(std::string_view name) {
  if (name.size() < 2 || !name.starts_with('"') || !name.ends_with('"')) return std::string(name);
  std::string plain;
  for (size_t i = 1; i + 1 < name.size(); i += name[i] == '"' ? 2 : 1) plain += name[i];
  return plain;
}

// A name can itself hold dots and quotes, so every way to read it is tried, the literal one first.
std::vector<TableName> Readings(const std::string& written) {
  constexpr size_t kMostReadings = 64;
  std::vector<TableName> readings = {{"", written}, {"", Unquote(written)}};
  for (size_t dot = 1; dot < written.size() && readings.size() < kMostReadings; ++dot) {
    if (written[dot] != '.') continue;
    readings.push_back({Unquote(written.substr(0, dot)), Unquote(written.substr(dot + 1))});
  }
  return readings;
}

std::vector<TableEntry> Matches(const std::vector<TableName>& readings,
                                const std::vector<TableEntry>& tables, bool any_case) {
  const auto same = [&](const std::string& a, const std::string& b) {
    return any_case ? a.size() == b.size() && ToLower(a) == ToLower(b) : a == b;
  };
  std::vector<TableEntry> matches;
  for (const TableName& reading : readings) {
    for (const TableEntry& table : tables) {
      if (same(reading.name, table.name.name) &&
          (reading.schema.empty() ? table.is_default : same(reading.schema, table.name.schema))) {
        matches.push_back(table);
      }
    }
    if (!matches.empty()) break;
  }
  return matches;
}

std::string SuggestTable(const std::string& written, const std::vector<TableEntry>& tables) {
  std::vector<std::string> names;
  for (const TableEntry& table : tables) {
    if (ToLower(table.name.name) == ToLower(written)) {
      return "did you mean '" + table.name.Display() + "'?";
    }
    const bool bare = table.is_default && written.find('.') == std::string::npos;
    names.push_back(bare ? table.name.name : table.name.Display());
  }
  return Suggest(written, names);
}

}  // namespace

std::unique_ptr<Source> OpenSource(const Endpoint& endpoint) {
  const std::string& url = endpoint.url.Reveal();
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
    return OpenPostgresSource(endpoint);
  }
  if (url.starts_with("sqlite:")) return OpenSqliteSource(url.substr(url.find(':') + 1));
  throw Error::Usage("the source is not a database URL",
                     "write postgresql://USER@HOST/DATABASE or sqlite:PATH");
}

TableEntry FindTable(Source& source, const std::string& written, const Cancel& cancel) {
  const std::vector<TableName> readings = Readings(written);
  std::vector<std::string> names;
  names.reserve(readings.size());
  for (const TableName& reading : readings) names.push_back(reading.name);
  std::vector<TableEntry> matches = Matches(readings, source.Tables(names, cancel), false);
  if (matches.empty()) {
    const std::vector<TableEntry> all = source.Tables({}, cancel);
    matches = Matches(readings, all, true);
    if (matches.empty()) {
      throw Error::Usage("there is no table or view '" + written + "' in " + source.Location(),
                         SuggestTable(written, all));
    }
  }
  if (matches.size() == 1) return matches[0];
  names.clear();
  for (const TableEntry& match : matches) names.push_back(match.name.Display());
  throw Error::Usage("the table name '" + written + "' is ambiguous",
                     "write one of these exactly: " + Join(names, ", "));
}

BadValue Misfit(const Column& column, int index, int row, std::string text) {
  return {.row = row,
          .column = index,
          .text = std::move(text),
          .reason = "does not fit the type " + column.type.Name()};
}

}  // namespace spile
