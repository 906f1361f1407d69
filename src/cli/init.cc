#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "db/connection.h"
#include "db/postgres_url.h"

namespace spile::command {
namespace {

constexpr std::string_view kPasswordVariable = "SPILE_SOURCE_PASSWORD";

constexpr std::string_view kTemplate =
    R"(# Try this file with `spile check`, then load with `spile run`.
# Relative paths start at this file.
connections:
  source:
    url: {url}
    {password_mark}password: {{env: {variable}}}   # or {{file: PATH}}
  lake:
    url: {target}

defaults:                        # any key of an extractor can stand here
  source: source
  target: lake
  delta:
    type: full                   # or trigger; or date, timestamp, increasing, value with a column
    truncate: true               # each run replaces the last; false appends
  files:
    format: parquet              # or csv
    # compression: zstd
    # max_file_size: 128MB

extractors:                      # each writes to a folder of its own name
)";

// A string in JSON is one in YAML.
std::string Quoted(const std::string& text) { return std::string(Trim(Dump(text))); }

bool Matches(const std::string& pattern, const TableName& table) {
  const auto matches = [&](const std::string& name) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  return matches(table.name) || matches(table.Display());
}

std::vector<TableEntry> Discover(Source& source, const std::vector<std::string>& patterns,
                                 const Cancel& cancel) {
  std::vector<TableEntry> tables = source.Tables({}, cancel);
  std::set<std::string> unused(patterns.begin(), patterns.end());
  std::erase_if(tables, [&](const TableEntry& table) {
    bool wanted = patterns.empty() && !table.is_part;
    for (const std::string& pattern : patterns) {
      // A partition's rows come with its parent, so it is taken only when named in full.
      const bool wild = pattern.find_first_of("*?") != std::string::npos;
      if (!Matches(pattern, table.name) || (table.is_part && wild)) continue;
      wanted = true;
      unused.erase(pattern);
    }
    return !wanted;
  });
  if (!unused.empty()) {
    throw Error::Usage("no table in " + source.Location() + " matches '" + *unused.begin() + "'",
                       "in a pattern, * is any text and ? one character");
  }
  if (tables.empty()) throw Error::Usage(source.Location() + " has no tables");
  return tables;
}

// Lower-case words joined by `_`, and not among `taken`.
std::string ExtractorName(const TableEntry& table, std::set<std::string>& taken) {
  std::string words;
  for (const unsigned char c : ToLower(table.is_default ? table.name.name : table.name.Display())) {
    if (std::isalnum(c) != 0 || c > 0x7F) {
      words += static_cast<char>(c);
    } else if (!words.empty() && !words.ends_with('_')) {
      words += '_';
    }
  }
  if (words.ends_with('_')) words.pop_back();
  if (words.empty() || words == "null") words += "table";
  std::string name = words;
  for (int n = 2; !taken.insert(name).second; ++n) name = fmt::format("{}_{}", words, n);
  return name;
}

std::string TableReference(const TableName& table) {
  if (table.schema.empty()) return table.name;
  const auto part = [](const std::string& name) {
    return name.find_first_of(".\"") == std::string::npos ? name : QuoteName(name);
  };
  return part(table.schema) + "." + part(table.name);
}

}  // namespace

void Init(Session& session, const Arguments& arguments, Report& report) {
  if (std::filesystem::exists(arguments.config)) {
    throw Error::Usage(arguments.config + " exists", "name another file with -c FILE");
  }
  const Endpoint endpoint{.url = ResolveUrl(arguments.source, "")};
  const std::string target = ResolveUrl(arguments.target, "").Reveal();
  OpenStore({.url = target});
  const std::vector<TableEntry> tables =
      Discover(*OpenSource(endpoint), arguments.names, session.cancel());

  // Paths stay as typed only if they mean the same from the config's folder.
  const bool here = !std::filesystem::path(arguments.config).has_parent_path();
  PostgresUrl source{.url = here ? arguments.source : endpoint.url.Reveal()};
  if (!endpoint.url.Reveal().starts_with("sqlite:")) source = SplitPostgresUrl(endpoint.url);
  std::string text = fmt::format(kTemplate, fmt::arg("url", Quoted(source.url)),
                                 fmt::arg("password_mark", source.password.empty() ? "# " : ""),
                                 fmt::arg("variable", kPasswordVariable),
                                 fmt::arg("target", Quoted(here ? arguments.target : target)));
  std::set<std::string> taken;
  for (const TableEntry& table : tables) {
    const std::string name = ExtractorName(table, taken);
    text += fmt::format("  {}: {{table: {}}}{}\n", name, Quoted(TableReference(table.name)),
                        table.is_view ? "   # a view" : "");
    report["extractors"].push_back({{"name", name}, {"source", table.name.Display()}});
  }
  WriteNewFile(arguments.config, text);
  report["config"] = arguments.config;
  if (!source.password.empty()) {
    log::Note(fmt::format("the password is not in the file: export it as {}", kPasswordVariable));
  }
  report.Line(fmt::format("wrote {} with {}; next: spile check, then spile run", arguments.config,
                          Count(std::ssize(tables), "extractor")));
}

}  // namespace spile::command
