#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/cancel.h"
#include "base/clock.h"
#include "config/config.h"
#include "engine/budget.h"
#include "source/source.h"
#include "target/files/target.h"

namespace spile {

// What the extractors of one command share: sources with their open connections, the budget, the
// clock and the signal to stop. Any thread may call it.
class Session {
 public:
  // `cancel` and `clock` must outlive the session.
  explicit Session(const Cancel& cancel, Budget budget = {}, const Clock& clock = SystemClock(),
                   StoreOpener open_store = OpenStore)
      : cancel_(cancel), budget_(budget), clock_(clock), open_store_(std::move(open_store)) {}

  const Cancel& cancel() const { return cancel_; }
  const Budget& budget() const { return budget_; }
  const Clock& clock() const { return clock_; }

  // Neither reaches out yet. Both throw a usage error for what can be seen to be wrong without.
  Source& SourceOf(const NamedConnection& connection);
  std::unique_ptr<Target> OpenTarget(const Extractor& extractor) const;

 private:
  const Cancel& cancel_;
  const Budget budget_;
  const Clock& clock_;
  const StoreOpener open_store_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Source>> sources_;
};

}  // namespace spile
