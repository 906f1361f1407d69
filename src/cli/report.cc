#include "cli/report.h"

#include <fmt/format.h>
#include <sysexits.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"

namespace spile {
namespace {

const char* NameOf(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kUsage:
      return "usage";
    case Error::Kind::kTemporary:
      return "temporary";
    case Error::Kind::kCancelled:
      return "cancelled";
    default:
      return "failed";
  }
}

}  // namespace

Report::Report(bool json) : json_(json), object_(std::make_unique<Json>(Json::object())) {}
Report::~Report() = default;

void Report::Line(const std::string& text) const {
  if (!json_) log::Result(Printable(text));
}

void Report::Table(const std::vector<std::vector<std::string>>& rows) const {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", row[i], widths[i]);
    Line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void Report::Event(const Json& event) {
  in_lines_ = true;
  if (json_) log::Result(Trim(Dump(event, -1)));
}

Json& Report::operator[](const char* name) { return (*object_)[name]; }

void Report::Failed(const std::string& extractor, const Error& error) {
  const Error named = extractor.empty() ? error : error.At(extractor);
  if (error.kind() == Error::Kind::kCancelled) {
    log::Note(std::string(named.what()) + "; the last commit stands");
  } else {
    log::Fail(named);
  }
  errors_.push_back({extractor, error});
}

int Report::Finish(int signal) {
  Json& errors = (*object_)["errors"] = Json::array();
  for (const auto& [extractor, error] : errors_) {
    errors.push_back({{"extractor", extractor.empty() ? Json() : Json(extractor)},
                      {"kind", NameOf(error.kind())},
                      {"message", HideCredentials(error.what())},
                      {"hint", HideCredentials(error.hint())}});
  }
  if (json_) log::Result(Trim(Dump(*object_, in_lines_ ? -1 : 2)));

  const auto count = [&](Error::Kind kind) {
    return std::ranges::count_if(errors_, [&](const auto& e) { return e.second.kind() == kind; });
  };
  if (std::ferror(stdout) != 0 && json_) {
    log::Fail(Error::Failed("cannot write the result to standard output"));
    return 1;
  }
  if (errors_.empty()) return 0;
  if (signal != 0) return 128 + signal;
  if (count(Error::Kind::kTemporary) == std::ssize(errors_)) return EX_TEMPFAIL;
  return count(Error::Kind::kUsage) == std::ssize(errors_) && !touched_ ? 2 : 1;
}

}  // namespace spile
