#include "config/settings.h"

#include <fmt/format.h>

#include <cctype>

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

namespace spile {
namespace {

char ParseDelimiter(const std::string& text) {
  if (text == "\\t" || ToLower(text) == "tab") return '\t';
  // Numbers, dates and times go unquoted, so nothing that they can hold may be the delimiter.
  constexpr std::string_view kRefused = "\"\r\n.+-:";
  const unsigned char c = text.size() == 1 ? text[0] : 0;
  if (c == 0 || c > 0x7F || std::isalnum(c) != 0 || kRefused.find(c) != std::string_view::npos) {
    throw Error::Usage(Excerpt(text) + " cannot be the delimiter",
                       "choose tab, or one ASCII character that is no letter, digit, quote, line "
                       "end or one of . + - :");
  }
  return static_cast<char>(c);
}

int64_t ParseFileSize(const std::string& text) {
  const int64_t size = ParseSize(text);
  if (size < kKiB) throw Error::Usage(Excerpt(text) + " is below the smallest size, 1KB");
  return size;
}

// `names` are in the order of the enumerators.
template <typename Enum>
Enum ParseChoice(const std::string& text, const std::vector<std::string>& names) {
  return static_cast<Enum>(FindName(text, names, "choice"));
}

std::vector<Setting> MakeSettings() {
  using enum Setting::Section;
  using Text = const std::string&;
  return {
      {kFiles, "format", "csv|parquet", "File format (default csv)",
       [](Extractor& e, Text text) { e.files.format = text; }},
      {kFiles, "compression", "NAME", "CSV: none, gzip, zstd. Parquet: snappy, none, gzip, zstd",
       [](Extractor& e, Text text) { e.files.compression = text; }},
      {kFiles, "compression_level", "N", "gzip: 1 to 9. zstd: 1 to 19",
       [](Extractor& e, Text text) { e.files.compression_level = ParseInteger(text, 1, 19); }},
      {kFiles, "header", "", "Start each CSV file with the column names (default)",
       [](Extractor& e, Text text) { e.files.header = ParseBool(text); }},
      {kFiles, "delimiter", "CHAR", "Between CSV fields: one character, or tab (default ,)",
       [](Extractor& e, Text text) { e.files.delimiter = ParseDelimiter(text); }},
      {kFiles, "quote", "minimal|all", "Which CSV fields get quotes (default minimal)",
       [](Extractor& e, Text text) {
         e.files.quote_all = ParseChoice<bool>(text, {"minimal", "all"});
       }},
      {kFiles, "max_file_size", "SIZE", "Ceiling on a file's stored bytes (default 128MB)",
       [](Extractor& e, Text text) { e.files.max_file_size = ParseFileSize(text); }},
      {kFiles, "package_rows", "N", "Ceiling on a file's rows",
       [](Extractor& e, Text text) { e.files.package_rows = ParseInteger(text, 1, kNoLimit); }},
      {kFiles, "one_file", "", "Write one file for each request, however large",
       [](Extractor& e, Text text) { e.files.one_file = ParseBool(text); }},
      {kFiles, "empty_data_file", "", "Write a data file for a request of no rows",
       [](Extractor& e, Text text) { e.files.empty_data_file = ParseBool(text); }},
      {kFiles, "empty_request_file", "", "Write a request file for a request of no rows (default)",
       [](Extractor& e, Text text) { e.files.empty_request_file = ParseBool(text); }},
      {kFiles, "layout", "lake", "How files are named (default lake)",
       [](Extractor& /*e*/, Text text) { FindName(text, {"lake"}, "layout"); }},
      {kDelta, "truncate", "", "Replace the rows of earlier requests instead of adding to them",
       [](Extractor& e, Text text) { e.truncate = ParseBool(text); }},
      {kTop, "on_bad_value", "fail|set_null|reject", "For a value that does not fit (default fail)",
       [](Extractor& e, Text text) {
         e.on_bad_value = ParseChoice<OnBadValue>(text, {"fail", "set_null", "reject"});
       }},
      {kTop, "on_schema_change", "evolve|stop|ignore", "When the columns change (default evolve)",
       [](Extractor& e, Text text) {
         e.on_schema_change = ParseChoice<OnSchemaChange>(text, {"evolve", "stop", "ignore"});
       }},
  };
}

}  // namespace

const std::vector<Setting>& Settings() {
  static const std::vector<Setting> kSettings = MakeSettings();
  return kSettings;
}

bool ParseBool(const std::string& text) {
  const std::string lower = ToLower(text);
  if (lower == "true" || lower == "yes" || lower == "on") return true;
  if (lower == "false" || lower == "no" || lower == "off") return false;
  throw Error::Usage(Excerpt(text) + " is neither true nor false");
}

int64_t ParseInteger(const std::string& text, int64_t least, int64_t greatest) {
  const std::optional<int64_t> number = ToInteger(text);
  if (number && *number >= least && *number <= greatest) return *number;
  throw Error::Usage(fmt::format("{} is not a whole number from {}{}", Excerpt(text), least,
                                 greatest == kNoLimit ? " up" : fmt::format(" to {}", greatest)),
                     number ? "" : "write digits only, with no separators");
}

}  // namespace spile
