#pragma once

#include <atomic>

#include "base/error.h"

namespace spile {

// A request to stop, which work polls. Any thread, and a signal handler, may raise it.
class Cancel {
 public:
  Cancel() = default;
  // Also raised whenever `parent` is.
  explicit Cancel(const Cancel* parent) : parent_(parent) {}

  void Raise() { raised_ = true; }

  bool raised() const {
    for (const Cancel* cancel = this; cancel != nullptr; cancel = cancel->parent_) {
      if (cancel->raised_) return true;
    }
    return false;
  }

  void Check() const {
    if (raised()) throw Error(Error::Kind::kCancelled, "cancelled");
  }

 private:
  const Cancel* parent_ = nullptr;
  std::atomic<bool> raised_ = false;
};

}  // namespace spile
