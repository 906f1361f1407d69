#pragma once

#include <memory>

#include "target/files/container.h"
#include "target/target.h"

namespace spile {

// Starts the container's next request, as Target::Begin does.
std::unique_ptr<Load> BeginFileLoad(Container& container, Request& request);

// Records the next request as `F` if a run began it and died, and only then drops what it staged.
// `unknown` stands in if that run's own description of it is lost.
void CloseAbandonedRequest(Container& container, const Request& unknown);

}  // namespace spile
