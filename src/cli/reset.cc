#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "engine/activate.h"
#include "engine/extraction.h"
#include "engine/run.h"

namespace spile::command {
namespace {

std::string Meaning(const Extractor& extractor, const Position& now,
                    const std::optional<std::string>& to) {
  const std::string stands = fmt::format("{} stands at {}. ", extractor.name,
                                         now.shown ? "'" + *now.shown + "'" : "no position");
  if (!to) {
    return stands +
           "With no position, the next run is an init: it loads every row again, after a T row "
           "that "
           "tells consumers to forget the earlier ones. No file is removed, unless `truncate` is "
           "on.";
  }
  return fmt::format(
      "{}At '{}', the next delta delivers every row whose {} is greater, even one that was "
      "delivered before, and skips every present row up to it, even one that was not.",
      stands, *to, extractor.delta.ColumnNames());
}

void Confirm() {
  if (isatty(STDIN_FILENO) == 0) throw Error::Usage("nothing was changed", "confirm with --yes");
  log::Note("Go on? [y/N]");
  std::string answer;
  std::getline(std::cin, answer);
  if (!ToLower(Trim(answer)).starts_with('y')) throw Error::Usage("nothing was changed");
}

Request StandAt(Session& session, const Extractor& extractor, const std::string& position) {
  RunObserver silent;
  Outcome outcome =
      spile::Run(
          session, {extractor},
          {.load = Request::LoadType::kInitOnly, .stand_at = position, .job_name = "spile reset"},
          silent)
          .front();
  if (outcome.error) throw Error(*outcome.error);
  return std::move(*outcome.request);
}

}  // namespace

void Reset(Session& session, const Arguments& arguments, Report& report) {
  const Extractor extractor = SelectExtractors(session, arguments).front();
  if (extractor.delta.type == DeltaOptions::kFull)
    throw Error::Usage(extractor.name + " is a full extractor, and has no position");
  Extraction extraction(session, extractor, session.cancel());
  if (arguments.position) extraction.delta().StandAt(*arguments.position);
  const std::string meaning =
      Meaning(extractor, extraction.holdings().position, arguments.position);
  report.Line(meaning);
  report["meaning"] = meaning;
  if (!arguments.yes) Confirm();
  session.cancel().Check();

  const std::optional<Request> request = arguments.position
                                             ? StandAt(session, extractor, *arguments.position)
                                             : ClearPosition(session, extractor);
  report["requests"] = request ? Json::array({ToJson(*request)}) : Json::array();
  report.Line(request ? fmt::format("done, as request {}", request->number)
                      : "there was nothing to clear");
}

}  // namespace spile::command
