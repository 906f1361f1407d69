#include <fmt/format.h>

#include <filesystem>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/demo_data.h"
#include "db/sqlite.h"

namespace spile::command {
namespace {

// A folder that holds an earlier demo is used again. Nothing else is ever written over.
void PrepareFolder(const std::filesystem::path& folder, const std::string& config) {
  if (!std::filesystem::exists(folder) || std::filesystem::is_empty(folder)) {
    std::filesystem::create_directories(folder);
    return WriteNewFile(config, demo::kConfig);
  }
  const std::string_view mark = demo::kConfig.substr(0, demo::kConfig.find('\n'));
  if (!std::filesystem::exists(config) || !ReadUserFile(config, kMiB).starts_with(mark)) {
    throw Error::Usage(folder.string() + " holds something other than the demo",
                       "name a new folder: spile demo DIR");
  }
}

}  // namespace

void Demo(Session& session, const Arguments& arguments, Report& report) {
  const std::filesystem::path folder = arguments.folder;
  Arguments in_demo = arguments;
  in_demo.config = folder / "spile.yaml";
  PrepareFolder(folder, in_demo.config);
  SqliteConnection erp(ResolvePath("erp.db", folder), SqliteConnection::Mode::kCreate,
                       session.cancel());
  if (erp.Query("select 1 from sqlite_schema").empty()) erp.Query(std::string(demo::kCreate));

  report.Line(fmt::format("== A synthetic SAP system is in {}. Loading it: spile run",
                          (folder / "erp.db").string()));
  Run(session, in_demo, report);
  erp.Query(std::string(demo::kChange));
  report.Line(fmt::format("\n== After {}: spile run --group sales", demo::kChangeSummary));
  in_demo.group = "sales";
  Run(session, in_demo, report);
  report.Line("\n== What has run: spile history");
  in_demo.group.clear();
  History(session, in_demo, report);
  report.Line(fmt::format("\nThe files are in {}. Go on with: spile run -c {}",
                          (folder / "lake").string(), in_demo.config));
}

}  // namespace spile::command
