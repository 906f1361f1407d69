#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/cancel.h"

namespace spile {

// Keeps the connections to one database between uses. Any thread may call it.
template <typename T>
class Pool {
 public:
  // Rolls back and returns to the pool when the last copy goes, which must be before the pool does.
  using Handle = std::shared_ptr<T>;

  explicit Pool(std::function<std::unique_ptr<T>(const Cancel&)> connect)
      : connect_(std::move(connect)) {}

  // `cancel` must outlive the handle.
  Handle Take(const Cancel& cancel) {
    std::unique_ptr<T> connection = TakeIdle();
    if (!connection) connection = connect_(cancel);
    connection->Watch(cancel);
    return {connection.release(), [this](T* used) { Return(std::unique_ptr<T>(used)); }};
  }

 private:
  std::unique_ptr<T> TakeIdle() {
    const std::scoped_lock lock(mutex_);
    while (!idle_.empty()) {
      std::unique_ptr<T> connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->Idle()) return connection;
    }
    return nullptr;
  }

  void Return(std::unique_ptr<T> connection) {
    connection->Abandon();
    if (!connection->Idle()) return;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  const std::function<std::unique_ptr<T>(const Cancel&)> connect_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace spile
