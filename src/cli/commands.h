#pragma once

#include <vector>

#include "cli/arguments.h"
#include "cli/report.h"
#include "engine/session.h"

// Each command reports what became of single extractors to `report`, and throws what stops it
// whole.
namespace spile::command {

void Demo(Session& session, const Arguments& arguments, Report& report);
void Copy(Session& session, const Arguments& arguments, Report& report);
void Init(Session& session, const Arguments& arguments, Report& report);
void Check(Session& session, const Arguments& arguments, Report& report);
void Activate(Session& session, const Arguments& arguments, Report& report);
void Deactivate(Session& session, const Arguments& arguments, Report& report);
void Status(Session& session, const Arguments& arguments, Report& report);
void Shadow(Session& session, const Arguments& arguments, Report& report);
void Reset(Session& session, const Arguments& arguments, Report& report);
void Run(Session& session, const Arguments& arguments, Report& report);
void History(Session& session, const Arguments& arguments, Report& report);

// The extractors of the config that the arguments select, with the flags applied.
std::vector<Extractor> SelectExtractors(const Session& session, const Arguments& arguments);

// Does `action` for each of them. One that fails is reported, and stops no other.
void ForEach(Session& session, const Arguments& arguments, Report& report,
             const std::function<void(const Extractor&)>& action);

}  // namespace spile::command
