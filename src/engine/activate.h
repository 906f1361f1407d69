#pragma once

#include <string>

#include "engine/session.h"

namespace spile {

struct Activation {
  Definition definition;
  std::string location;
  int schema_version = 0;  // 0 after a check, which stores none.
};

// Tries all that a run needs of the source and the target, and changes nothing.
Activation Check(Session& session, const Extractor& extractor);

// Checks, completes what earlier runs left undone, and writes the table metadata.
Activation Activate(Session& session, const Extractor& extractor);

}  // namespace spile
