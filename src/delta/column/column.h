#pragma once

#include "delta/delta.h"

namespace spile {

// The date, timestamp, increasing and value deltas.
std::unique_ptr<Delta> OpenColumnDelta(const DeltaContext& context);

}  // namespace spile
