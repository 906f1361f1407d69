#include "delta/delta.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/column/column.h"
#include "delta/trigger/trigger.h"

namespace spile {
namespace {

class FullDelta final : public Delta {
 public:
  explicit FullDelta(Position last) : last_(std::move(last)) {}

  Health Examine(Snapshot& snapshot, const Columns& columns) override {
    snapshot_ = &snapshot;
    columns_ = &columns;
    return {};
  }
  std::vector<Task> Plan(Request::LoadType /*load*/) override {
    return TasksFor(snapshot_->Split(*columns_), *columns_, 'L');
  }
  // A position from when this extractor had a delta does not account for these rows.
  std::optional<Position> Finish() override { return last_.Cleared(); }

 private:
  const Position last_;
  Snapshot* snapshot_ = nullptr;
  const Columns* columns_ = nullptr;
};

}  // namespace

std::vector<Task> TasksFor(const std::vector<Range>& ranges, const Columns& columns, char op) {
  std::vector<Task> tasks;
  tasks.reserve(ranges.size());
  for (const Range& range : ranges) {
    tasks.emplace_back([range, &columns, op](Reader& reader, Shaper& out) {
      reader.Read(range, columns, [&](Batch& batch) { out.Rows(batch, op); });
    });
  }
  return tasks;
}

Health CompareBasis(const Position& last, const std::string& basis) {
  const std::string was = last.is_set() ? Json::parse(last.state).value("Basis", "") : basis;
  if (was == basis) return {};
  return {Health::kBroken,
          "the position belongs to the delta " + was + ", but the config now says " + basis,
          std::string("undo the edit, or ") + kStartAgain};
}

void Delta::StandAt(const std::string& /*value*/) {
  throw Error::Usage("only a date, timestamp or increasing delta can be set to a position",
                     "`spile run --load init-only` makes any delta start from now");
}

std::unique_ptr<Delta> OpenDelta(const DeltaContext& context) {
  if (context.options.type == DeltaOptions::kFull) return std::make_unique<FullDelta>(context.last);
  if (context.options.type == DeltaOptions::kTrigger) return OpenTriggerDelta(context);
  return OpenColumnDelta(context);
}

}  // namespace spile
