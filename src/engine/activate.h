#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/session.h"
#include "model/request.h"

namespace spile {

struct Activation {
  Definition definition;
  std::string location;
  int schema_version = 0;        // 0 after a check, which stores none.
  std::vector<std::string> sql;  // What activation runs in the source, or has run.
};

// Tries all that a run needs of the source and the target, and changes nothing. Triggers that are
// not installed yet are no error, unless a position depends on them and `may_be_broken` is false.
Activation Check(Session& session, const Extractor& extractor, bool may_be_broken = false);

// Checks, completes what earlier runs left undone, installs triggers and writes the table metadata.
Activation Activate(Session& session, const Extractor& extractor);

// Removes all that spile put in the source, and returns the SQL. A position that depended on it is
// cleared. With `print`, it only returns the SQL.
std::vector<std::string> Deactivate(Session& session, const Extractor& extractor, bool print);

// Clears the position, as a request of its own. Nothing if there is none.
std::optional<Request> ClearPosition(Session& session, const Extractor& extractor);

// Completes what an earlier run left undone, at the target and in the source.
void Recover(Session& session, const Extractor& extractor);

}  // namespace spile
