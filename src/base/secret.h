#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace spile {

// Text that is or can hold a credential. No formatter takes it; `Reveal` is for drivers alone.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  bool empty() const { return text_.empty(); }
  const std::string& Reveal() const { return text_; }

 private:
  std::string text_;
};

// A message with the credentials of any URL or connection string in it replaced by `***`. For text
// that can echo what the user typed, such as a URL given where a table name belongs.
std::string HideCredentials(std::string_view message);

}  // namespace spile
