#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "engine/status.h"
#include "model/print.h"

namespace spile::command {
namespace {

std::string Shortened(const std::string& text) {
  const std::string excerpt = Excerpt(text);
  return Join(Split(excerpt.substr(1, excerpt.size() - 2), '\n'), "\\n");
}

}  // namespace

void Shadow(Session& session, const Arguments& arguments, Report& report) {
  Extractor extractor = SelectExtractors(session, arguments).front();
  if (extractor.delta.type != DeltaOptions::kTrigger) {
    throw Error::Usage(extractor.name + " has no trigger delta, and so no shadow table",
                       "`spile status` counts the pending rows of any delta");
  }
  Json& listed = report["rows"] = Json::array();
  std::vector<std::vector<std::string>> rows;
  bool more = false;
  PreviewDelta(session, extractor, [&](const Columns& columns, const Batch& batch) {
    // The operation and the time come first. The request is not numbered yet.
    std::vector<int> order;
    for (int i = 0; i < std::ssize(columns); ++i) {
      if (columns[i].role != Column::Role::kRequest) order.push_back(i);
    }
    std::ranges::stable_partition(order,
                                  [&](int i) { return columns[i].role > Column::Role::kAfter; });
    if (rows.empty()) {
      rows.emplace_back();
      for (const int i : order) rows[0].push_back(columns[i].name);
    }
    for (int row = 0; row < batch.rows && !(more = std::ssize(rows) > arguments.limit); ++row) {
      Json& object = listed.emplace_back();
      std::vector<std::string>& cells = rows.emplace_back();
      for (const int i : order) {
        const std::optional<std::string> text = print::SourceText(batch, row, i);
        object[columns[i].name] = text ? Json(*text) : Json();
        cells.push_back(text ? Shortened(*text) : "NULL");
      }
    }
    return !more;
  });
  report["more"] = more;
  rows.empty() ? report.Line("no pending rows") : report.Table(rows);
  if (more) report.Line("and more; --limit N shows N rows");
}

}  // namespace spile::command
