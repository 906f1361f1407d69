#include "config/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <set>
#include <sstream>

#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "base/units.h"

namespace spile {
namespace {

constexpr int64_t kLargestFile = 16 * kMiB;
constexpr size_t kDeepest = 32;
// An alias copies its scalar, so a long one used often would multiply the file's size.
constexpr size_t kLongestScalar = 64 * kKiB;

}  // namespace

class Yaml::Builder final : public YAML::EventHandler {
 public:
  explicit Builder(const std::string& path) { root_.path_ = std::make_shared<std::string>(path); }

  const Yaml& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add(Make(Shape::kEmpty, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor))
      throw Make(Shape::kEmpty, mark).Mistake("an alias holds itself");
    Add(anchors_.at(anchor), YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Yaml node = Make(Shape::kScalar, mark);
    if (tag != "?" && tag != "!" && tag != "tag:yaml.org,2002:str") {
      throw node.Mistake("YAML tags are not supported", "put text that starts with ! in quotes");
    }
    if (value.size() > kLongestScalar) {
      throw node.Mistake("a value is longer than the limit of " + FormatSize(kLongestScalar));
    }
    if (!IsUtf8(value) || value.find('\0') != std::string::npos) {
      throw node.Mistake("this line is not UTF-8 text", "save the file as UTF-8");
    }
    node.text_ = value;
    Add(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Make(Shape::kList, mark), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Make(Shape::kMap, mark), anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

  Yaml Make(Shape shape, const YAML::Mark& mark) const {
    Yaml node;
    node.shape_ = shape;
    node.path_ = root_.path_;
    node.line_ = mark.line + 1;
    return node;
  }

 private:
  void Open(Yaml node, YAML::anchor_t anchor) {
    if (open_.size() == kDeepest) {
      throw node.Mistake(fmt::format("nesting is deeper than the limit of {}", kDeepest));
    }
    node.children_ = std::make_shared<std::vector<Yaml>>();
    open_.emplace_back(std::move(node), anchor);
  }

  void Close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    Add(std::move(node), anchor);
  }

  void Add(Yaml node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (!open_.empty()) {
      open_.back().first.children_->push_back(std::move(node));
    } else if (root_.shape_ == Shape::kEmpty) {
      root_ = std::move(node);
    } else if (node.shape_ != Shape::kEmpty) {
      throw node.Mistake("a second YAML document starts here", "remove the --- line before it");
    }
  }

  Yaml root_;
  std::vector<std::pair<Yaml, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
};

Yaml Yaml::Load(const std::string& path) {
  const std::string text = ReadUserFile(path, kLargestFile);
  std::istringstream stream(text);
  Builder builder(path);
  try {
    YAML::Parser parser(stream);
    // Bounded, because on some broken input the parser finds empty documents without end.
    constexpr int kMostDocuments = 8;
    for (int documents = 1; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMostDocuments) throw Error::Usage(path + ": this is not valid YAML");
    }
  } catch (const YAML::Exception& error) {
    // After its colon, a message quotes the file, which can hold a password.
    throw builder.Make(Shape::kEmpty, error.mark)
        .Mistake("this is not valid YAML: " + error.msg.substr(0, error.msg.find(':')),
                 text.find("\n\t") != std::string::npos
                     ? "indent with spaces, not tabs"
                     : "check the indentation, brackets and quotes at and above this line");
  }
  return builder.root();
}

std::string Yaml::Origin() const { return fmt::format("{}:{}", *path_, std::max(line_, 1)); }

Error Yaml::Mistake(const std::string& message, std::string hint) const {
  return Error::Usage(message, std::move(hint)).At(Origin());
}

std::string Yaml::Label() const { return key_.empty() ? "this" : "'" + key_ + "'"; }

const std::string& Yaml::Text() const {
  if (shape_ == Shape::kEmpty) {
    throw Mistake(Label() + " needs a value", "put the word null, or text with a #, in quotes");
  }
  if (shape_ != Shape::kScalar) throw Mistake(Label() + " must be a single value");
  return text_;
}

void Yaml::Parse(const std::function<void(const std::string&)>& parse) const {
  const std::string& text = Text();
  try {
    parse(text);
  } catch (const Error& error) {
    throw Mistake(key_.empty() ? error.what() : key_ + ": " + error.what(), error.hint());
  }
}

std::vector<Yaml> Yaml::Items() const {
  if (shape_ == Shape::kList) return *children_;
  if (shape_ != Shape::kScalar) throw Mistake(Label() + " must be a list, such as [a, b]");
  return {*this};
}

std::vector<std::pair<Yaml, Yaml>> Yaml::Entries() const {
  if (shape_ == Shape::kEmpty) return {};
  if (shape_ != Shape::kMap) {
    throw Mistake(Label() + " must hold keys and values",
                  "write `key: value`, with a space after the colon");
  }
  std::vector<std::pair<Yaml, Yaml>> entries;
  std::set<std::string> seen;
  for (size_t i = 0; i < children_->size(); i += 2) {
    const Yaml& key = (*children_)[i];
    if (!seen.insert(key.Text()).second) throw key.Mistake("'" + key.Text() + "' is there twice");
    Yaml value = (*children_)[i + 1];
    value.key_ = key.Text();
    // The parser places an empty value at whatever follows it.
    if (value.shape_ == Shape::kEmpty) value.line_ = key.line_;
    entries.emplace_back(key, std::move(value));
  }
  return entries;
}

void Yaml::Dispatch(const Handlers& handlers) const {
  std::vector<std::string> names;
  names.reserve(handlers.size());
  for (const auto& [name, handler] : handlers) names.push_back(name);
  std::set<std::string> seen;
  for (const auto& [key, value] : Entries()) {
    const std::string name = ToLower(key.Text());
    const auto known = std::ranges::find(names, name);
    if (known == names.end()) {
      // What follows a colon with no space after it is a value, and can be a password.
      const size_t colon = name.find(':');
      throw key.Mistake(
          "unknown key " + Excerpt(key.Text().substr(0, colon)),
          colon == std::string::npos ? Suggest(name, names) : "put a space after the colon");
    }
    if (!seen.insert(name).second) throw key.Mistake("'" + name + "' is there twice");
    handlers[known - names.begin()].second(value);
  }
}

}  // namespace spile
