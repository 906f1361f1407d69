#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "engine/follow.h"

namespace spile::command {
namespace {

const char* LoadName(const Request& request) {
  switch (request.load_type) {
    case Request::LoadType::kInitOnly:
      return " (init-only)";
    case Request::LoadType::kInit:
      return " (init)";
    case Request::LoadType::kDelta:
      return " (delta)";
    default:
      return request.delta_type == "FULL" ? "" : " (repair)";
  }
}

std::string Summary(const Request& request) {
  std::string line =
      fmt::format("{}: request {}{}, {} in {} ({}), {}, to {}", request.extractor, request.number,
                  LoadName(request), Count(request.lines_transferred, "row"),
                  Count(std::ssize(request.files), "file"), FormatSize(request.Bytes()),
                  FormatSeconds(request.Seconds()), request.container);
  if (!request.superseded.empty()) {
    line += "; replaced " + Count(std::ssize(request.superseded), "file");
  }
  return line;
}

void WarnOfChanges(const Request& request) {
  if (request.lines_rejected > 0) {
    log::Warn(fmt::format("{}: rejected {}; see {}/{}", request.extractor,
                          Count(request.lines_rejected, "row"), request.container,
                          request.reject_files.front().path));
  }
  for (const auto& [setting, columns] : request.changed_values) {
    for (const auto& [column, count] : columns) {
      log::Warn(fmt::format("{}: {} changed {} in column {}", request.extractor, setting,
                            Count(count, "value"), column));
    }
  }
}

class Reporter final : public RunObserver {
 public:
  Reporter(Report& report, bool continuous) : report_(report), continuous_(continuous) {}

  void Started(const std::shared_ptr<const Progress>& progress) override { display_.Add(progress); }

  void Ended(const Outcome& outcome) override {
    display_.Remove(outcome.extractor);
    if (outcome.request) report_.Touched();
    if (outcome.request && continuous_) report_.Event({{"request", ToJson(*outcome.request)}});
    if (outcome.error) return report_.Failed(outcome.extractor, *outcome.error);
    if (!outcome.request) return;
    WarnOfChanges(*outcome.request);
    report_.Line(Summary(*outcome.request));
  }

 private:
  Report& report_;
  const bool continuous_;
  ProgressDisplay display_;
};

void RunAll(Session& session, const std::vector<Extractor>& extractors, const Arguments& arguments,
            Report& report) {
  const RunOptions options{
      .load = arguments.load,
      .job_name = arguments.job_name.empty() ? "spile " + arguments.command : arguments.job_name,
      .job_id = arguments.job_id.empty() ? RandomId(16) : arguments.job_id};
  for (const Extractor& extractor : extractors) {
    const FileOptions& files = extractor.files;
    if (files.one_file &&
        (files.package_rows != kNoLimit || files.max_file_size != FileOptions{}.max_file_size)) {
      log::Warn(extractor.name + ": with one_file, max_file_size and package_rows do not apply");
    }
  }
  Reporter reporter(report, arguments.every.has_value());
  Json& requests = report["requests"];
  if (requests.is_null()) requests = Json::array();
  if (arguments.every) {
    Follow(session, extractors, options, *arguments.every, reporter);
    return session.cancel().Check();
  }
  for (const Outcome& outcome : spile::Run(session, extractors, options, reporter)) {
    if (outcome.request) requests.push_back(ToJson(*outcome.request));
  }
}

NamedConnection FromUrl(const char* name, const std::string& url) {
  return {name, [endpoint = Endpoint{.url = ResolveUrl(url, "")}] { return endpoint; }};
}

}  // namespace

void Run(Session& session, const Arguments& arguments, Report& report) {
  const std::vector<Extractor> extractors = SelectExtractors(session, arguments);
  for (const Extractor& extractor : extractors) session.SourceOf(extractor.source);
  RunAll(session, extractors, arguments, report);
}

void Copy(Session& session, const Arguments& arguments, Report& report) {
  Extractor extractor;
  extractor.source = FromUrl("source", arguments.source);
  extractor.target = FromUrl("target", arguments.target);
  extractor.table = arguments.table;
  for (const auto& apply : arguments.overrides) apply(extractor);
  // Bad flags are reported before the source is asked for the table's real name.
  extractor.target_table = "table";
  session.OpenTarget(extractor);

  const TableEntry table =
      FindTable(session.SourceOf(extractor.source), arguments.table, session.cancel());
  // A table of the same name in another schema is another extractor, and is refused the container.
  extractor.name = table.is_default ? table.name.name : table.name.Display();
  extractor.target_table =
      arguments.target_table.empty() ? table.name.name : arguments.target_table;
  RunAll(session, {extractor}, arguments, report);
}

}  // namespace spile::command
