#pragma once

#include "store/store.h"
#include "target/files/journal.h"

namespace spile {

// Makes the container show what `record` says, and deletes what requests up to it no longer need.
// It can be repeated after any interruption.
void Publish(Store& store, const Record& record);

}  // namespace spile
