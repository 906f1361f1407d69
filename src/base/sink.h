#pragma once

#include <string_view>

namespace spile {

// Takes a stream of bytes, from one thread at a time.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void Write(std::string_view bytes) = 0;
};

}  // namespace spile
