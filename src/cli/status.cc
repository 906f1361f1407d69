#include "engine/status.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "model/print.h"

namespace spile::command {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

const char* StateName(spile::Status::State state) {
  if (state == spile::Status::kSaved) return "saved";
  return state == spile::Status::kActive ? "active" : "capture broken";
}

double Seconds(int64_t micros) { return static_cast<double>(micros) / kSecond; }

std::optional<std::string> Warning(const spile::Status& status) {
  constexpr int64_t kOld = kDay;
  constexpr int64_t kMany = 1'000'000;
  const std::optional<Backlog>& backlog = status.backlog;
  if (!backlog || (backlog->age < kOld && backlog->rows < kMany)) return std::nullopt;
  return fmt::format(
      "the shadow table is growing unread: {}, the oldest from {} ago; run the extractor, or "
      "deactivate it",
      Count(backlog->rows, "row"), FormatSeconds(Seconds(backlog->age)));
}

Json Entry(const Extractor& extractor, const spile::Status& status) {
  const Holdings& holdings = status.holdings;
  Json shadow;
  if (const auto& backlog = status.backlog) {
    shadow = {{"table", backlog->table},
              {"rows", backlog->rows},
              {"bytes", backlog->table_bytes},
              {"age_seconds", backlog->rows == 0 ? Json() : Json(Seconds(backlog->age))}};
  }
  return {{"name", extractor.name},
          {"variant", nullptr},
          {"state", StateName(status.state)},
          {"delta_type", extractor.delta.Name()},
          {"delta_column",
           extractor.delta.columns.empty() ? Json() : Json(extractor.delta.ColumnNames())},
          {"source", status.source},
          {"last_extraction",
           holdings.last_extraction ? Json(print::Utc(*holdings.last_extraction)) : Json()},
          {"full_load_done", holdings.full_load_done},
          {"position", OrNull(holdings.position.shown)},
          {"pending_rows", OrNull(status.pending_rows)},
          {"shadow", std::move(shadow)},
          {"warning", OrNull(Warning(status))},
          {"problem", status.problem ? Json(HideCredentials(status.problem->what())) : Json()}};
}

std::vector<std::string> Row(const Extractor& extractor, const spile::Status& status) {
  const Holdings& holdings = status.holdings;
  const std::string columns = extractor.delta.ColumnNames();
  std::string shadow = "-";
  if (const auto& backlog = status.backlog) {
    shadow = Count(backlog->rows, "row") + ", " + FormatSize(backlog->table_bytes);
    if (backlog->rows > 0) shadow += ", oldest " + FormatSeconds(Seconds(backlog->age));
  }
  return {extractor.name,
          StateName(status.state),
          extractor.delta.Name() + (columns.empty() ? "" : " (" + columns + ")"),
          status.source,
          holdings.last_extraction ? print::Utc(*holdings.last_extraction / kSecond * kSecond)
                                   : "never",
          holdings.full_load_done ? "done" : "not done",
          holdings.position.shown.value_or("-"),
          status.pending_rows ? std::to_string(*status.pending_rows) : "-",
          shadow};
}

}  // namespace

void Status(Session& session, const Arguments& arguments, Report& report) {
  report["extractors"] = Json::array();
  std::vector<std::vector<std::string>> rows = {{"EXTRACTOR", "STATE", "DELTA", "SOURCE",
                                                 "LAST EXTRACTION", "FULL LOAD", "POSITION",
                                                 "PENDING", "SHADOW TABLE"}};
  ForEach(session, arguments, report, [&](const Extractor& extractor) {
    const spile::Status status = GetStatus(session, extractor);
    report["extractors"].push_back(Entry(extractor, status));
    rows.push_back(Row(extractor, status));
    if (const auto warning = Warning(status)) log::Warn(extractor.name + ": " + *warning);
    if (!status.problem) return;
    // Broken capture is an answer. A source that cannot be asked is a failure of this command.
    if (status.state != spile::Status::kCaptureBroken) throw Error(*status.problem);
    log::Warn(fmt::format("{}: {}\n  hint: {}", extractor.name, status.problem->what(),
                          status.problem->hint()));
  });
  report.Table(rows);
}

}  // namespace spile::command
