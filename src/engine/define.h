#pragma once

#include "config/config.h"
#include "model/definition.h"
#include "target/target.h"

namespace spile {

// What `extractor` delivers from `table`, in a load of this type, to a target that has `holdings`.
// Throws a usage error if the config names a column that is not there, and a failure if
// `on_schema_change` stops a change.
Definition Define(const Extractor& extractor, const Table& table, const Holdings& holdings,
                  Request::LoadType load);

}  // namespace spile
