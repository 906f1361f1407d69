#pragma once

#include "store/store.h"
#include "target/files/journal.h"

namespace spile {

// Makes the container show what `record` says, and clears the staging folder up to its request.
// It can be repeated after any interruption.
void Publish(Store& store, const Record& record);

// Deletes what was staged for requests up to `number`, all of which must be published.
void ClearStaging(Store& store, int64_t number);

}  // namespace spile
