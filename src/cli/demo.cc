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

  const auto show = [&](const std::string& heading, auto command, const Arguments& given) {
    report.Line("\n== " + heading);
    command(session, given, report);
  };
  Arguments for_orders = in_demo;
  for_orders.names = {"vbak"};
  report.Line("A synthetic SAP system is in " + (folder / "erp.db").string());
  show("Install the triggers: spile activate", Activate, in_demo);
  show("Load: spile run", Run, in_demo);
  erp.Query(std::string(demo::kChange));
  show(fmt::format("After {}: spile status", demo::kChangeSummary), Status, in_demo);
  show("The changes that are waiting: spile shadow vbak", Shadow, for_orders);
  show("Move them: spile run", Run, in_demo);
  show("What has run: spile history", History, in_demo);
  report.Line(fmt::format("\nThe files are in {}. Go on with: spile run -c {}",
                          (folder / "lake").string(), in_demo.config));
}

}  // namespace spile::command
