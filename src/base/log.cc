#include "base/log.h"

#include <cstdio>
#include <mutex>

#include "base/secret.h"
#include "base/text.h"

namespace spile::log {
namespace {

class Terminal {
 public:
  void Print(std::FILE* stream, const std::string& line) {
    const std::scoped_lock lock(mutex_);
    Emit(stderr, Erasure());
    Emit(stream, line + "\n");
    Emit(stderr, Drawing());
  }

  void SetFooter(std::vector<std::string> lines) {
    const std::scoped_lock lock(mutex_);
    const std::string erasure = Erasure();
    footer_ = std::move(lines);
    Emit(stderr, erasure + Drawing());
  }

 private:
  static void Emit(std::FILE* stream, const std::string& text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  }

  std::string Erasure() const {
    return footer_.empty() ? "" : "\r\x1b[" + std::to_string(footer_.size()) + "A\x1b[J";
  }

  // Line wrapping is off while drawing, so that each line takes one row however narrow the window.
  std::string Drawing() const {
    return footer_.empty() ? "" : "\x1b[?7l" + Printable(Join(footer_, "\n")) + "\n\x1b[?7h";
  }

  std::mutex mutex_;
  std::vector<std::string> footer_;
};

Terminal& TheTerminal() {
  static Terminal terminal;
  return terminal;
}

}  // namespace

void Note(std::string_view message) {
  TheTerminal().Print(stderr, Printable(HideCredentials(message)));
}

void Warn(std::string_view message) { Note("warning: " + std::string(message)); }

void Fail(const Error& error) {
  Note(std::string("error: ") + error.what() +
       (error.hint().empty() ? "" : "\n  hint: " + error.hint()));
}

void Result(std::string_view line) { TheTerminal().Print(stdout, std::string(line)); }

void SetFooter(std::vector<std::string> lines) { TheTerminal().SetFooter(std::move(lines)); }

}  // namespace spile::log
