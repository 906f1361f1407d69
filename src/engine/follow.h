#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.h"

namespace spile {

// Looks for changes every `interval` microseconds and runs the extractors that have some, until the
// session is cancelled or none is left. `options.load` is for each extractor's first request.
//
// An extractor waits out a temporary error, of which the observer hears nothing, and is dropped at
// any other. A full extractor runs each time if it truncates, and otherwise once.
void Follow(Session& session, const std::vector<Extractor>& extractors, const RunOptions& options,
            int64_t interval, RunObserver& observer);

}  // namespace spile
