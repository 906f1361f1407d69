#pragma once

#include "delta/delta.h"

namespace spile {

std::unique_ptr<Delta> OpenTriggerDelta(const DeltaContext& context);

// The statements that remove a consumer's triggers and shadow table, whatever its config says now
// and whether or not their table still exists. None if there is nothing to remove.
std::vector<std::string> RemoveTriggersSql(Source& source, const Position& last,
                                           const std::string& consumer, const Cancel& cancel);

}  // namespace spile
