#pragma once

#include "config/config.h"
#include "config/yaml.h"

namespace spile {

// If the `delta:` map `node` names another type than `delta` has inherited, drops what went with
// it.
void ForgetOtherType(const Yaml& node, DeltaOptions& delta);
Yaml::Handlers DeltaHandlers(DeltaOptions& delta);
// Throws, at the extractor's `name`, if the keys do not go with the type.
void CheckDelta(const DeltaOptions& delta, const Yaml& name);

void ReadBatch(const Yaml& node, BatchOptions& batch);
void ReadTechnicalColumns(const Yaml& node, TechnicalColumns& columns);

}  // namespace spile
