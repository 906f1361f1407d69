#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/log.h"
#include "base/text.h"

namespace spile {
namespace {

bool IsTerminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::string Describe(const Progress& progress, double seconds, bool with_bar) {
  constexpr int kBarWidth = 20;
  const int64_t rows = progress.rows;
  const double rate = static_cast<double>(rows) / std::max(seconds, 1e-3);
  const std::string counts =
      Count(rows, "row") + "  " + Count(static_cast<int64_t>(rate), "row") + "/s";
  // An estimate that has been passed says nothing about what is left.
  if (rows == 0 || rows > progress.estimated_rows) return progress.extractor + "  " + counts;
  const int filled = static_cast<int>(rows * kBarWidth / progress.estimated_rows);
  const std::string bar = fmt::format("[{:{}}] ", std::string(filled, '#'), kBarWidth);
  return fmt::format("{}  {}{:3}%  {}  {} left", progress.extractor, with_bar ? bar : "",
                     rows * 100 / progress.estimated_rows, counts,
                     FormatSeconds(static_cast<double>(progress.estimated_rows - rows) / rate));
}

}  // namespace

ProgressDisplay::ProgressDisplay()
    : terminal_(IsTerminal()), thread_([this](const std::stop_token& stop) {
        const auto interval = std::chrono::milliseconds(terminal_ ? 100 : 30'000);
        std::unique_lock lock(mutex_);
        while (!stopped_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
          Show();
        }
      }) {}

void ProgressDisplay::Add(std::shared_ptr<const Progress> progress) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::move(progress), std::chrono::steady_clock::now()});
}

void ProgressDisplay::Remove(const std::string& extractor) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_,
                [&](const Entry& entry) { return entry.progress->extractor == extractor; });
  if (terminal_) Show();
}

void ProgressDisplay::Show() const {
  std::vector<std::string> lines;
  for (const Entry& entry : entries_) {
    const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - entry.start;
    lines.push_back(Describe(*entry.progress, passed.count(), terminal_));
  }
  if (terminal_) return log::SetFooter(std::move(lines));
  for (const std::string& line : lines) log::Note(line);
}

}  // namespace spile
