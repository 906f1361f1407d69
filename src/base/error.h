#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace spile {

// The one exception. `what()` says what failed and where; `hint()` says what to do next.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    kUsage,      // The command or the config is wrong.
    kFailed,     // The same attempt would fail again.
    kTemporary,  // A retry can help.
    kCancelled,
  };

  Error(Kind kind, const std::string& message, std::string hint = {})
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  static Error Usage(const std::string& message, std::string hint = {}) {
    return {Kind::kUsage, message, std::move(hint)};
  }
  static Error Failed(const std::string& message, std::string hint = {}) {
    return {Kind::kFailed, message, std::move(hint)};
  }
  static Error Temporary(const std::string& message, std::string hint = {}) {
    return {Kind::kTemporary, message, std::move(hint)};
  }
  // A failed system call, from its errno.
  static Error System(const std::string& action, int code);
  // The exception in flight, whatever its type. Call it inside a catch block.
  static Error Current();

  Kind kind() const { return kind_; }
  const std::string& hint() const { return hint_; }

  // The same error with "`place`: " in front.
  Error At(std::string_view place) const;

 private:
  Kind kind_;
  std::string hint_;
};

}  // namespace spile
