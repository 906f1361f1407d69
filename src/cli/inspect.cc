#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "engine/activate.h"
#include "model/print.h"

namespace spile::command {
namespace {

// One that fails stops no other.
void ForEach(Session& session, const Arguments& arguments, Report& report,
             const std::function<void(const Extractor&)>& action) {
  for (const Extractor& extractor : SelectExtractors(session, arguments)) {
    session.cancel().Check();
    try {
      action(extractor);
    } catch (const std::exception&) {
      report.Failed(extractor.name, Error::Current());
    }
  }
}

void Describe(const Extractor& extractor, const Activation& activation, const std::string& state,
              Report& report) {
  const Definition& definition = activation.definition;
  report.Line(fmt::format("{}: {}; {} of {} to {}", extractor.name, state,
                          Count(std::ssize(definition.columns), "column"),
                          definition.source.Display(), activation.location));
  Json entry = {{"name", extractor.name},
                {"source", definition.source.Display()},
                {"target", activation.location},
                {"columns", definition.columns.size()}};
  if (activation.schema_version != 0) entry["schema_version"] = activation.schema_version;
  report["extractors"].push_back(std::move(entry));
}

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

void Check(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    Describe(extractor, spile::Check(session, extractor), "ok", report);
  });
}

void Activate(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    if (arguments.print) {
      spile::Check(session, extractor);
      report.Line("-- A full extractor runs no SQL in its source.");
      return;
    }
    const Activation activation = spile::Activate(session, extractor);
    report.Touched();
    Describe(extractor, activation,
             fmt::format("active at schema version {}", activation.schema_version), report);
  });
}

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
