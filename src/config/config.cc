#include "config/config.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/names.h"
#include "base/text.h"
#include "config/connections.h"
#include "config/delta.h"
#include "config/settings.h"
#include "config/yaml.h"

namespace spile {
namespace {

// Reads the keys of `defaults:` or of one extractor over what `extractor` already has.
class ExtractorReader {
 public:
  ExtractorReader(const std::vector<NamedConnection>& connections, Extractor& extractor)
      : connections_(connections), extractor_(extractor) {}

  void Read(const Yaml& node) {
    using enum Setting::Section;
    node.Dispatch(WithSettings(
        kTop,
        {
            {"table", Into(extractor_.table)},
            {"target_table", Into(extractor_.target_table)},
            {"description", Into(extractor_.description)},
            {"group", Into(extractor_.group)},
            {"source", [&](const Yaml& value) { extractor_.source = FindConnection(value); }},
            {"target", [&](const Yaml& value) { extractor_.target = FindConnection(value); }},
            {"delta", [&](const Yaml& value) { ReadDelta(value); }},
            {"files", [&](const Yaml& value) { value.Dispatch(WithSettings(kFiles, {})); }},
            {"batch", [&](const Yaml& value) { ReadBatch(value, extractor_.batch); }},
            {"technical_columns",
             [&](const Yaml& value) { ReadTechnicalColumns(value, extractor_.technical_columns); }},
            {"types", [&](const Yaml& value) { ReadTypes(value); }},
            {"key", [&](const Yaml& value) { ReadKey(value); }},
        }));
  }

 private:
  static Yaml::Handler Into(std::string& text) {
    return [&text](const Yaml& value) { text = value.Text(); };
  }

  Yaml::Handlers WithSettings(Setting::Section section, Yaml::Handlers handlers) {
    for (const Setting& setting : Settings()) {
      if (setting.section != section) continue;
      handlers.emplace_back(setting.key, [&](const Yaml& value) {
        value.Parse([&](const std::string& text) { setting.set(extractor_, text); });
      });
    }
    return handlers;
  }

  NamedConnection FindConnection(const Yaml& value) const {
    std::vector<std::string> names;
    names.reserve(connections_.size());
    for (const NamedConnection& connection : connections_) names.push_back(connection.name);
    size_t index = 0;
    value.Parse([&](const std::string& name) { index = FindName(name, names, "connection"); });
    return connections_[index];
  }

  void ReadDelta(const Yaml& node) {
    ForgetOtherType(node, extractor_.delta);
    Yaml::Handlers handlers = DeltaHandlers(extractor_.delta);
    handlers.emplace_back("batch", [&](const Yaml& value) { ReadBatch(value, extractor_.batch); });
    node.Dispatch(WithSettings(Setting::Section::kDelta, std::move(handlers)));
  }

  void ReadTypes(const Yaml& node) {
    extractor_.types.clear();
    for (const auto& [column, type] : node.Entries()) {
      type.Parse([&](const std::string& name) {
        extractor_.types.push_back({{column.Text(), column.Origin()}, Type::Parse(name)});
      });
    }
  }

  void ReadKey(const Yaml& node) {
    extractor_.key.clear();
    for (const Yaml& column : node.Items()) {
      extractor_.key.push_back({column.Text(), column.Origin()});
    }
  }

  const std::vector<NamedConnection>& connections_;
  Extractor& extractor_;
};

void Complete(Extractor& extractor, const Yaml& name) {
  const auto require = [&](bool present, std::string_view key) {
    if (present) return;
    throw name.Mistake(fmt::format("the extractor '{}' has no {}", extractor.name, key),
                       fmt::format("set `{}:` on it or under `defaults:`", key));
  };
  require(!extractor.source.name.empty(), "source");
  require(!extractor.target.name.empty(), "target");
  require(!extractor.table.empty(), "table");
  CheckDelta(extractor.delta, name);
  if (extractor.target_table.empty()) extractor.target_table = extractor.name;
}

}  // namespace

std::vector<Extractor> LoadConfig(const std::string& path) {
  if (!std::filesystem::exists(path)) {
    throw Error::Usage("there is no config file " + path,
                       "write one with `spile init SOURCE TARGET`, or name it with -c FILE");
  }
  const std::string base = std::filesystem::path(path).parent_path();
  const Yaml root = Yaml::Load(path);
  std::vector<NamedConnection> connections;
  std::optional<Yaml> defaults_node;
  std::vector<std::pair<Yaml, Yaml>> extractor_nodes;
  root.Dispatch({
      {"connections",
       [&](const Yaml& node) {
         for (const auto& [name, value] : node.Entries()) {
           connections.push_back(ReadConnection(name, value, base));
         }
       }},
      {"defaults", [&](const Yaml& node) { defaults_node = node; }},
      {"extractors", [&](const Yaml& node) { extractor_nodes = node.Entries(); }},
  });
  Extractor defaults;
  if (defaults_node) ExtractorReader(connections, defaults).Read(*defaults_node);
  if (extractor_nodes.empty()) throw root.Mistake("there are no extractors");

  std::vector<Extractor> extractors;
  std::map<std::pair<std::string, std::string>, std::string> owners;
  for (const auto& [name, node] : extractor_nodes) {
    Extractor& extractor = extractors.emplace_back(defaults);
    extractor.name = name.Text();
    extractor.origin = name.Origin();
    ExtractorReader(connections, extractor).Read(node);
    Complete(extractor, name);
    const auto [owner, fresh] =
        owners.try_emplace({extractor.target.name, extractor.target_table}, extractor.name);
    if (!fresh) {
      throw name.Mistake(fmt::format("'{}' and '{}' both write to '{}'", owner->second,
                                     extractor.name, extractor.target_table),
                         "give each its own target_table");
    }
  }
  return extractors;
}

}  // namespace spile
