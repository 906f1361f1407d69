#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace spile {

// A node of a YAML file. Every scalar stays the text that the user wrote. Each accessor throws a
// usage error with the file and line if the node has another shape.
class Yaml {
 public:
  using Handler = std::function<void(const Yaml&)>;
  using Handlers = std::vector<std::pair<std::string, Handler>>;

  static Yaml Load(const std::string& path);

  bool IsMap() const { return shape_ == Shape::kMap; }
  // "spile.yaml:12".
  std::string Origin() const;
  Error Mistake(const std::string& message, std::string hint = {}) const;

  const std::string& Text() const;
  // Hands the text to `parse`, and gives any error from there this node's line.
  void Parse(const std::function<void(const std::string&)>& parse) const;

  // A single scalar counts as a list of one.
  std::vector<Yaml> Items() const;
  // Keys and values in their order. An empty value counts as an empty map.
  std::vector<std::pair<Yaml, Yaml>> Entries() const;
  // Calls the handler of each key; one that has none is an error with a suggestion.
  void Dispatch(const Handlers& handlers) const;

 private:
  enum class Shape { kEmpty, kScalar, kList, kMap };
  class Builder;

  std::string Label() const;

  Shape shape_ = Shape::kEmpty;
  std::shared_ptr<const std::string> path_;
  int line_ = 0;
  std::string key_;  // The one that it is the value of.
  std::string text_;
  std::shared_ptr<std::vector<Yaml>> children_;  // Of a map: keys and values in turn.
};

}  // namespace spile
