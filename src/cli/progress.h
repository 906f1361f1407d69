#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/run.h"

namespace spile {

// Shows the running extractors on stderr: live bars on a terminal, else a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay();

  void Add(std::shared_ptr<const Progress> progress);
  void Remove(const std::string& extractor);

 private:
  struct Entry {
    std::shared_ptr<const Progress> progress;
    std::chrono::steady_clock::time_point start;
  };

  // The caller holds the mutex.
  void Show() const;

  const bool terminal_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::vector<Entry> entries_;
  std::jthread thread_;
};

}  // namespace spile
