#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "engine/activate.h"

namespace spile::command {
namespace {

void AddEntry(const Extractor& extractor, const Activation& activation, Report& report) {
  const Definition& definition = activation.definition;
  Json entry = {{"name", extractor.name},
                {"source", definition.source.Display()},
                {"target", activation.location},
                {"columns", definition.columns.size()},
                {"sql", activation.sql}};
  if (activation.schema_version != 0) entry["schema_version"] = activation.schema_version;
  report["extractors"].push_back(std::move(entry));
}

void Describe(const Extractor& extractor, const Activation& activation, const std::string& state,
              Report& report) {
  report.Line(fmt::format("{}: {}; {} from {} to {}", extractor.name, state,
                          Count(std::ssize(activation.definition.columns), "column"),
                          activation.definition.source.Display(), activation.location));
}

// A name can hold a line break, which would end the comment.
void PrintSql(const Extractor& extractor, const std::vector<std::string>& sql,
              const Report& report) {
  report.Line("-- " + Join(Split(extractor.name, '\n'), " ") +
              (sql.empty() ? ": nothing to do in the source" : ""));
  for (const std::string& statement : sql) report.Line(statement + ";");
}

}  // namespace

void Check(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    const Activation checked = spile::Check(session, extractor);
    Describe(extractor, checked,
             checked.sql.empty() ? "ok" : "ok, once `spile activate` has installed its triggers",
             report);
    AddEntry(extractor, checked, report);
  });
}

void Activate(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    const Activation activation = arguments.print ? spile::Check(session, extractor, true)
                                                  : spile::Activate(session, extractor);
    AddEntry(extractor, activation, report);
    if (arguments.print) return PrintSql(extractor, activation.sql, report);
    report.Touched();
    Describe(extractor, activation,
             fmt::format("{}active at schema version {}",
                         activation.sql.empty() ? "" : "triggers installed, ",
                         activation.schema_version),
             report);
  });
}

void Deactivate(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    const std::vector<std::string> sql = spile::Deactivate(session, extractor, arguments.print);
    report["extractors"].push_back({{"name", extractor.name}, {"sql", sql}});
    if (arguments.print) return PrintSql(extractor, sql, report);
    report.Touched();
    report.Line(extractor.name + (sql.empty()
                                      ? ": has nothing in the source"
                                      : ": triggers and shadow table removed; the files stay"));
  });
}

}  // namespace spile::command
