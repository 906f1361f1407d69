#include <set>

#include "base/names.h"
#include "cli/commands.h"

namespace spile::command {

std::vector<Extractor> SelectExtractors(const Session& session, const Arguments& arguments) {
  std::vector<Extractor> all = LoadConfig(arguments.config);
  std::vector<std::string> names;
  std::set<std::string> distinct_groups;
  for (Extractor& extractor : all) {
    names.push_back(extractor.name);
    if (!extractor.group.empty()) distinct_groups.insert(extractor.group);
  }
  std::set<size_t> named;
  for (const std::string& name : arguments.names) named.insert(FindName(name, names, "extractor"));
  const std::vector<std::string> groups(distinct_groups.begin(), distinct_groups.end());
  const std::string group =
      arguments.group.empty() ? "" : groups[FindName(arguments.group, groups, "group")];

  std::vector<Extractor> selected;
  for (size_t i = 0; i < all.size(); ++i) {
    const bool in_group = !group.empty() && all[i].group == group;
    if (!named.contains(i) && !in_group && (!named.empty() || !group.empty())) continue;
    Extractor& extractor = selected.emplace_back(std::move(all[i]));
    for (const auto& apply : arguments.overrides) apply(extractor);
    // So that a mistake in one extractor's settings is found before any other has run.
    try {
      session.OpenTarget(extractor);
    } catch (const Error& error) {
      throw error.At(extractor.origin + ": " + extractor.name);
    }
  }
  return selected;
}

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

}  // namespace spile::command
