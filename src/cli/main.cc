#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "cli/commands.h"

namespace spile {
namespace {

Cancel stop;
std::atomic<int> received_signal = 0;

// The first signal asks for a clean stop. A second ends the process, which is as safe as any crash.
void OnSignal(int signal) {
  if (received_signal.exchange(signal) != 0) _exit(128 + signal);
  stop.Raise();
}

void HandleSignals() {
  std::signal(SIGINT, OnSignal);
  std::signal(SIGTERM, OnSignal);
  // These become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// Buffers of a few megabytes come and go all the time. By default each would be mapped and
// unmapped.
void KeepFreedBuffers() {
  mallopt(M_MMAP_THRESHOLD, 4 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 16 * kMiB);
}

int Main(const std::vector<std::string>& words) {
  const std::map<std::string, void (*)(Session&, const Arguments&, Report&)> commands = {
      {"demo", command::Demo},         {"copy", command::Copy},
      {"init", command::Init},         {"check", command::Check},
      {"activate", command::Activate}, {"run", command::Run},
      {"history", command::History},   {"deactivate", command::Deactivate},
      {"status", command::Status},     {"shadow", command::Shadow},
      {"reset", command::Reset}};
  HandleSignals();
  KeepFreedBuffers();
  Report report(std::ranges::count(words, "--json") > 0);
  try {
    const std::optional<Arguments> arguments = ParseArguments(words, SPILE_VERSION);
    if (!arguments) return 0;
    Session session(stop, Budget::For(arguments->workers, arguments->memory));
    commands.at(arguments->command)(session, *arguments, report);
  } catch (const std::exception&) {
    report.Failed("", Error::Current());
  }
  return report.Finish(received_signal);
}

}  // namespace
}  // namespace spile

int main(int count, char** words) { return spile::Main({words + 1, words + count}); }
