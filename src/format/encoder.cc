#include "format/encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/names.h"
#include "format/csv.h"
#include "format/parquet/encoder.h"

namespace spile {
namespace {

struct Format {
  std::string name;
  std::vector<std::string> compressions;  // The default first.
  bool compressed_whole;                  // Otherwise compression is inside the file.
  std::unique_ptr<Encoder> (*open)(const FileSpec&, Sink&);
};

const Format& FindFormat(const std::string& name) {
  static const std::vector<Format> kFormats = {
      {"csv", {"none", "gzip", "zstd"}, true, OpenCsvEncoder},
      {"parquet", {"snappy", "none", "gzip", "zstd"}, false, OpenParquetEncoder},
  };
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format& format : kFormats) names.push_back(format.name);
  return kFormats[FindName(name, names, "format")];
}

void CheckLevel(const std::string& compression, int level) {
  // Zstandard's levels above 19 need more memory to read than readers allow by default.
  const std::map<std::string, int> highest = {{"gzip", 9}, {"zstd", 19}};
  if (!highest.contains(compression)) {
    throw Error::Usage("compression '" + compression + "' takes no compression_level",
                       "leave the level out, or choose gzip or zstd");
  }
  if (level < 1 || level > highest.at(compression)) {
    throw Error::Usage(fmt::format("compression_level for {} is from 1 to {}, not {}", compression,
                                   highest.at(compression), level));
  }
}

}  // namespace

FileOptions CompleteOptions(FileOptions options) {
  const Format& format = FindFormat(options.format);
  options.format = format.name;
  options.compression = format.compressions[options.compression.empty()
                                                ? 0
                                                : FindName(options.compression, format.compressions,
                                                           format.name + " compression")];
  if (options.compression_level) CheckLevel(options.compression, *options.compression_level);
  if (options.one_file) options.max_file_size = options.package_rows = kNoLimit;
  return options;
}

std::string FileExtension(const FileOptions& options) {
  if (!FindFormat(options.format).compressed_whole || options.compression == "none") {
    return options.format;
  }
  return options.format + (options.compression == "gzip" ? ".gz" : ".zst");
}

std::unique_ptr<Encoder> OpenEncoder(const FileSpec& spec, Sink& sink) {
  return FindFormat(spec.options.format).open(spec, sink);
}

}  // namespace spile
