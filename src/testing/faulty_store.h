#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "target/files/target.h"

namespace spile {

// What goes wrong with the stores of one run. Their calls are numbered from 0, an upload's too.
struct Faults {
  enum Mode {
    kFailBefore,
    kFailAfter,    // It takes effect, and the reply is lost.
    kCrashBefore,  // Every later call fails too, and unfinished uploads leave their bytes.
    kCrashAfter,
    kCrashInside,  // Halfway: a Move leaves both keys, and a Write half of its bytes.
  };

  int at = -1;
  Mode mode = kFailBefore;
  bool ignore_lease = false;  // Every TryLease succeeds, as if the holder's had expired.
  // Runs ahead of each call, which it is told as "Method key". It may change the settings above.
  std::function<void(int number, const std::string& call)> before;

  std::atomic<int> calls = 0;
  std::atomic<bool> crashed = false;
  std::string failed_call;  // Empty until call `at` is reached.
};

// Opens real stores that throw temporary errors as `faults` say. It must outlive them.
StoreOpener FaultyStores(Faults& faults);

}  // namespace spile
