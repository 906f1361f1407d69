#include "delta/column/column.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "delta/column/reach.h"
#include "delta/column/stamp.h"
#include "delta/layout.h"
#include "source/select.h"

namespace spile {
namespace {

// A row of the last window and of the next, and the count that goes with the first.
constexpr int64_t kBytesForEachRow = 2 * sizeof(Hash) + sizeof(uint32_t);

std::string All(std::vector<std::string> conditions) {
  std::erase(conditions, "");
  return conditions.empty() ? "" : "(" + Join(conditions, ") and (") + ")";
}

// Each run reads the window again, and delivers the rows whose hashes it does not remember.
class ColumnDelta final : public Delta {
 public:
  explicit ColumnDelta(const DeltaContext& context) : context_(context) {}

  void Prepare() override {
    // Before the snapshot, or a transaction could end unseen between the two.
    const auto connection = context_.source.Connect(context_.cancel);
    time_ = context_.source.dialect().AskTime(*connection);
    open_writer_ = context_.source.dialect().HasOpenWriter(*connection, QuoteTable(context_.table));
  }

  Health Examine(Snapshot& snapshot, const Columns& columns) override {
    snapshot_ = &snapshot;
    columns_ = &columns;
    DeltaOptions exact = context_.options;
    const Columns& all = snapshot.table().columns;
    for (auto& [column, time] : exact.columns) {
      column.name = all[FindColumn(all, column)].name;
      if (time) time->name = all[FindColumn(all, *time)].name;
    }
    basis_ =
        fmt::format("{} on {} of {}", exact.Name(), exact.ColumnNames(), context_.table.Display());
    const bool by_time =
        exact.type == DeltaOptions::kDate || exact.type == DeltaOptions::kTimestamp;
    if (by_time && !context_.last.is_set()) {
      const ReachQuestion question{exact, context_.source.dialect(), snapshot};
      Stamp(question, Json()).CheckFirstRows();
    }
    return CompareBasis(context_.last, basis_);
  }

  std::vector<Task> Plan(Request::LoadType load) override {
    using enum Request::LoadType;
    load_ = load;
    if (load == kRepair) return PlanRepair();
    OpenWindow(load == kDelta);
    std::vector<Task> tasks;
    const auto add = [&](const std::string& where, bool stays) {
      for (const Range& range : load == kInit ? snapshot_->Split(*columns_, where)
                                              : std::vector{snapshot_->Select(*columns_, where)}) {
        tasks.push_back(TaskFor(range, load, stays));
      }
    };
    if (load != kInitOnly && !reach_.next_window.empty() && reach_.next_window != reach_.window) {
      add(All({reach_.window, reach_.due, "(" + reach_.next_window + ") is not true"}), false);
    }
    add(All({reach_.next_window, reach_.due}), true);
    return tasks;
  }

  std::string Due() const override { return reach_.due; }

  std::optional<Position> Finish() override {
    if (!window_) return std::nullopt;
    if (load_ == Request::LoadType::kRepair) return SamePositionWithoutGoneRows();
    if (!reach_.warning.empty()) log::Warn(context_.table.Display() + ": " + reach_.warning);
    memory_ = window_->Finish();
    state_["Rows"] = memory_.size();
    memory_.Append(reach_.seen.data(), reach_.seen.size());
    return Position{reach_.shown, Dump(state_)};
  }

  std::string_view memory() const override { return memory_.view(); }

  void StandAt(const std::string& value) override {
    if (context_.options.type == DeltaOptions::kValue) Delta::StandAt(value);
    if (context_.options.type != DeltaOptions::kIncreasing) ParseInstant(value);
    stand_at_ = value;
  }

 private:
  void OpenWindow(bool from_last) {
    state_ = from_last ? Json::parse(context_.last.state) : Json{{"Basis", basis_}};
    if (from_last) Recall();
    const std::span<const Hash> recalled(reinterpret_cast<const Hash*>(recalled_.data()),
                                         recalled_.size() / sizeof(Hash));
    const size_t rows = from_last ? state_.at("Rows").get<size_t>() : 0;
    if (rows > recalled.size()) throw Error::Failed("the position is damaged", kStartAgain);
    const int64_t most_rows = context_.memory / kBytesForEachRow;
    window_.emplace(recalled.first(rows), NoteColumns(), most_rows);
    last_seen_ = recalled.subspan(rows);
    reach_ = FindReach({context_.options, context_.source.dialect(), *snapshot_, time_, last_seen_,
                        stand_at_, most_rows, open_writer_});
  }

  // A repair load makes the target forget rows that are gone. The window must forget them too, or
  // one that comes back would be taken for delivered.
  std::vector<Task> PlanRepair() {
    std::vector<Task> tasks = TasksFor(snapshot_->Split(*columns_), *columns_, 'L');
    if (context_.last.is_set() && CompareBasis(context_.last, basis_).state == Health::kReady) {
      OpenWindow(true);
      tasks.push_back(TaskFor(snapshot_->Select(*columns_, reach_.window),
                              Request::LoadType::kInitOnly, false));
    }
    return tasks;
  }

  Position SamePositionWithoutGoneRows() {
    memory_ = window_->Met();
    Json state = Json::parse(context_.last.state);
    state["Rows"] = memory_.size();
    memory_.Append(last_seen_.data(), last_seen_.size());
    return {context_.last.shown, Dump(state)};
  }

  void Recall() {
    struct Collector final : Sink {
      void Write(std::string_view part) override { bytes.Append(part); }
      Buffer bytes;
    } collector;
    context_.read_memory(collector);
    recalled_ = std::move(collector.bytes);
  }

  // A new column's default changes the rows of the window. With a key they are delivered as
  // updates. With none they would count twice, so this returns where the new columns are.
  std::vector<int> NoteColumns() {
    const std::vector<std::string> names = NamesOf(*columns_);
    const std::vector<std::string> before = state_.value("Columns", names);
    state_["Columns"] = names;
    std::vector<int> added;
    if (!KeyOf(*columns_).empty()) return added;
    for (int i = 0; i < std::ssize(names); ++i) {
      if (std::ranges::count(before, names[i]) == 0) added.push_back(i);
    }
    return added;
  }

  Reach FindReach(const ReachQuestion& question) {
    if (context_.options.type == DeltaOptions::kIncreasing)
      return ReachByIncrease(question, state_);
    if (context_.options.type == DeltaOptions::kValue) return ReachByValue(question, state_);
    return ReachByTime(question, state_);
  }

  Task TaskFor(const Range& range, Request::LoadType load, bool stays) {
    return [=, this](Reader& reader, Shaper& out) {
      reader.Read(range, *columns_, [&](Batch& batch) {
        context_.cancel.Check();
        window_->Filter(batch, *columns_, stays);
        if (load != Request::LoadType::kInitOnly) {
          out.Rows(batch, load == Request::LoadType::kInit ? 'L' : 'U');
        }
      });
    };
  }

  const DeltaContext context_;
  SourceTime time_;
  bool open_writer_ = false;
  std::optional<std::string> stand_at_;
  Snapshot* snapshot_ = nullptr;
  const Columns* columns_ = nullptr;
  std::string basis_;
  Request::LoadType load_ = Request::LoadType::kInit;
  Json state_;
  Buffer recalled_;  // The last window's hashes, then what its Reach had seen.
  std::span<const Hash> last_seen_;
  std::optional<Window> window_;
  Reach reach_;
  Array<Hash> memory_;
};

}  // namespace

std::unique_ptr<Delta> OpenColumnDelta(const DeltaContext& context) {
  return std::make_unique<ColumnDelta>(context);
}

}  // namespace spile
