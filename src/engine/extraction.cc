#include "engine/extraction.h"

#include "delta/layout.h"
#include "engine/define.h"

namespace spile {

using enum Request::LoadType;

Extraction::Extraction(Session& session, const Extractor& extractor, const Cancel& cancel)
    : session_(session),
      extractor_(extractor),
      cancel_(cancel),
      target_(session.OpenTarget(extractor)) {}

const Holdings& Extraction::holdings() {
  if (!holdings_) holdings_ = target_->holdings();
  return *holdings_;
}

Delta& Extraction::delta() {
  if (delta_) return *delta_;
  Source& source = session_.SourceOf(extractor_.source);
  table_ = FindTable(source, extractor_.table, cancel_).name;
  delta_ = OpenDelta({.options = extractor_.delta,
                      .source = source,
                      .table = table_,
                      .last = holdings().position,
                      .read_memory = [this](Sink& sink) { target_->ReadMemory(sink); },
                      .consumer = Consumer(),
                      .memory = session_.budget().window_memory,
                      .cancel = cancel_});
  return *delta_;
}

void Extraction::Acquire() {
  snapshot_.reset();
  delta_.reset();
  holdings_.reset();
  target_->Acquire();
}

Request::LoadType Extraction::ChooseLoad(std::optional<Request::LoadType> wanted) {
  if (extractor_.delta.type == DeltaOptions::kFull) {
    if (wanted.value_or(kRepair) == kRepair) return kRepair;
    throw Error::Usage("a full extractor's only load type is repair", "leave out --load");
  }
  const bool has_position = holdings().position.is_set();
  if (wanted == kDelta && !has_position) {
    throw Error::Usage("there is no position for a delta to start from",
                       "run with `--load init`, or `--load init-only` to skip the present rows");
  }
  return wanted.value_or(has_position ? kDelta : kInit);
}

Health Extraction::Examine(Request::LoadType load, SplitOptions split) {
  load_ = load;
  delta().Prepare();
  split.measure = load == kInit || load == kRepair;
  snapshot_ = session_.SourceOf(extractor_.source).Open(table_, split, cancel_);
  Table table = snapshot_->table();
  for (const std::string& name : delta_->Key()) {
    for (Column& column : table.columns) column.key |= column.name == name;
  }
  definition_ = Define(extractor_, table, holdings(), load);
  read_ = SourceColumnsOf(definition_.columns);
  health_ = delta_->Examine(*snapshot_, read_);
  return health_;
}

// The rows of a repair load hold changes that the next delta would bring again. With a key that is
// harmless. With none they would count twice, so there the position has to move.
Request::LoadType Extraction::EffectiveLoad() const {
  const bool doubles = load_ == kRepair && extractor_.delta.type != DeltaOptions::kFull &&
                       holdings_->position.is_set() && KeyOf(read_).empty();
  return doubles ? kInit : load_;
}

void Extraction::RequireHealth() const {
  const Request::LoadType load = EffectiveLoad();
  if (health_.state == Health::kReady || load == kRepair ||
      (health_.state == Health::kBroken && load != kDelta))
    return;
  throw Error(holdings_->position.is_set() ? Error::Kind::kFailed : Error::Kind::kUsage,
              health_.problem, health_.remedy);
}

Extraction::Plan Extraction::MakePlan() {
  RequireHealth();
  const bool had_rows = holdings_->rows > 0 || holdings_->last_extraction;
  return {.tasks = delta_->Plan(EffectiveLoad()),
          .starts_again = extractor_.delta.type != DeltaOptions::kFull &&
                          (load_ == kRepair || (load_ == kInit && had_rows))};
}

}  // namespace spile
