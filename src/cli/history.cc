#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "model/print.h"

namespace spile::command {
namespace {

std::vector<std::string> HistoryRow(const Request& request) {
  return {request.extractor,
          std::to_string(request.number),
          std::string(1, static_cast<char>(request.status)),
          std::string(1, static_cast<char>(request.load_type)),
          print::Utc(request.start - request.start % kSecond),
          FormatSeconds(request.Seconds()),
          std::to_string(request.lines_transferred),
          std::to_string(request.files.size()),
          FormatSize(request.Bytes()),
          request.error.substr(0, request.error.find('\n'))};
}

}  // namespace

void History(Session& session, const Arguments& arguments, Report& report) {
  report["requests"] = Json::array();
  std::vector<std::vector<std::string>> rows = {{"EXTRACTOR", "REQUEST", "STATUS", "LOAD",
                                                 "STARTED", "TOOK", "ROWS", "FILES", "SIZE",
                                                 "ERROR"}};
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    for (const Request& request : session.OpenTarget(extractor)->History(arguments.limit)) {
      rows.push_back(HistoryRow(request));
      report["requests"].push_back(ToJson(request));
    }
  });
  rows.size() > 1 ? report.Table(rows) : report.Line("no requests yet");
}

}  // namespace spile::command
