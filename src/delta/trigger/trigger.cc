#include "delta/trigger/trigger.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "delta/column/window.h"
#include "delta/layout.h"
#include "delta/trigger/capture.h"
#include "delta/trigger/view.h"
#include "model/print.h"

namespace spile {
namespace {

constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_";

Json StateOf(const Position& position) {
  return position.state.empty() ? Json::object() : Json::parse(position.state);
}

// It depends on the consumer alone, so that it is found again after any edit of the config. A
// position keeps it, so that a container can be moved.
std::string CaptureName(const Json& state, const std::string& consumer) {
  std::string kept = state.value("Capture", "");
  if (!kept.empty() && kept.find_first_not_of(kNameCharacters) == std::string::npos) return kept;
  std::string readable = ToLower(consumer.substr(consumer.rfind('\n') + 1));
  std::erase_if(readable, [](char c) { return kNameCharacters.find(c) == std::string_view::npos; });
  return fmt::format("spile_{:.24}_{:012x}", readable, Hash::Of(consumer).low >> 16);
}

std::unique_ptr<Capture> MakeCapture(const Source& source, const std::string& name,
                                     const TableName& table) {
  return source.dialect().Name() == "sqlite" ? MakeSqliteCapture(name, table)
                                             : MakePostgresCapture(name, table);
}

// A position is the mark of its snapshot, and a token. The token is put among the source's claims
// before the commit, and purging drops all others. So a position whose token is not there has
// lost changes: the source was restored or reinstalled, or another copy of the target has moved on.
class TriggerDelta final : public Delta {
 public:
  explicit TriggerDelta(const DeltaContext& context)
      : context_(context),
        last_(StateOf(context.last)),
        name_(CaptureName(last_, context.consumer)) {
    if (!context.options.base_table.empty()) {
      const TableName name =
          FindTable(context.source, context.options.base_table, context.cancel).name;
      base_ = context.source.Open(name, {.measure = false}, context.cancel)->table();
    }
    capture_ = MakeCapture(context.source, name_, base_ ? base_->name : context.table);
  }

  std::vector<std::string> InstallSql() override {
    const auto connection = Connect();
    if (capture_->Exists(*connection) && capture_->Fault(*connection).empty()) return {};
    return capture_->InstallSql(*connection);
  }

  void Settle() override {
    const auto connection = Connect();
    if (!capture_->Exists(*connection)) return;
    if (last_.contains("Token")) Purge(*connection, last_);
    capture_->FollowColumns(*connection);
    settled_ = true;
  }

  void Prepare() override { now_ = context_.source.dialect().AskTime(*Connect()).now; }

  std::vector<std::string> Key() const override {
    return base_ ? KeyOf(base_->columns) : std::vector<std::string>();
  }

  Health Examine(Snapshot& snapshot, const Columns& columns) override {
    snapshot_ = &snapshot;
    columns_ = &columns;
    Connection& connection = snapshot.connection();
    if (base_) CheckViewKey(connection, context_.table, columns, *base_, false);
    basis_ = fmt::format("trigger on {} with the key ({})", Captured().name.Display(),
                         Join(KeyOf(columns), ", "));
    if (base_) basis_ += " through " + context_.table.Display();

    installed_ = capture_->Exists(connection);
    const std::string fault =
        installed_ ? capture_->Fault(connection) : "the triggers are not installed";
    if (!fault.empty() && !context_.last.is_set()) {
      return {Health::kNotInstalled, fault, "run `spile activate`; with --print it shows the SQL"};
    }
    if (!fault.empty()) {
      return {Health::kNotInstalled, "capture is broken: " + fault,
              std::string("run `spile activate`, then ") + kStartAgain};
    }
    if (Health health = CompareBasis(context_.last, basis_);
        health.state != Health::kReady || !context_.last.is_set()) {
      return health;
    }
    if (last_.value("View", "") != ViewDefinition(connection)) {
      return {Health::kBroken, "capture is broken: the view was redefined", kStartAgain};
    }
    const std::string lapse =
        ClaimOf(connection, last_).empty()
            ? "the shadow table does not continue from this target's position: it was reinstalled, "
              "emptied or restored, or another copy of the target has read it"
            : capture_->Lapse(connection, LastMark(), last_.at("Fingerprint"));
    if (lapse.empty()) return {};
    return {Health::kBroken, "capture is broken: " + lapse, kStartAgain};
  }

  std::optional<Backlog> Measure() override {
    if (!installed_) return std::nullopt;
    Backlog backlog =
        capture_->Measure(snapshot_->connection(), context_.last.is_set() ? LastMark() : "");
    backlog.table = capture_->Shadow();
    return backlog;
  }

  bool HasNewColumns() const override { return !HasNewValue().empty(); }

  std::vector<Task> Plan(Request::LoadType load) override {
    using enum Request::LoadType;
    Connection& connection = snapshot_->connection();
    if (load != kRepair) {
      if (settled_ && capture_->LacksColumns(connection)) {
        throw Error::Temporary("a column was added as the run began", "run again");
      }
      next_ = {{"Basis", basis_},
               {"Capture", name_},
               {"Token", RandomId(32)},
               {"Mark", capture_->Mark(connection)},
               {"Columns", NamesOf(*columns_)},
               {"View", ViewDefinition(connection)},
               {"Fingerprint", capture_->Fingerprint(connection)}};
    }
    if (load == kDelta) return {PlanDelta(connection)};
    if (base_) CheckViewKey(connection, context_.table, *columns_, *base_, true);
    if (load == kInitOnly) return {[](Reader& /*reader*/, Shaper& /*out*/) {}};
    return TasksFor(snapshot_->Split(*columns_), *columns_, 'L');
  }

  std::optional<Position> Finish() override {
    if (next_.is_null()) return std::nullopt;
    Connect()->Query("insert into " + capture_->Claims() + " values ($1, 0)", {next_.at("Token")});
    return Position{print::Utc(now_), Dump(next_)};
  }

  void Acknowledge() override {
    if (!next_.is_null()) Purge(*Connect(), next_);
  }

 private:
  std::shared_ptr<Connection> Connect() const { return context_.source.Connect(context_.cancel); }
  const Table& Captured() const { return base_ ? *base_ : snapshot_->table(); }
  std::string LastMark() const { return last_.at("Mark"); }

  // As a hash, because it can hold what is not for the target's readers. Empty for a table.
  std::string ViewDefinition(Connection& connection) const {
    if (!base_) return {};
    return fmt::format("{:016x}", Hash::Of(capture_->DefinitionOf(connection, context_.table)).low);
  }

  SqlRows ClaimOf(Connection& connection, const Json& state) const {
    return connection.Query("select purged from " + capture_->Claims() + " where token = $1",
                            {state.at("Token")});
  }

  void Purge(Connection& connection, const Json& state) const {
    if (const SqlRows claim = ClaimOf(connection, state); claim.empty() || claim[0].Bool(0)) return;
    const std::string claims = capture_->Claims();
    const std::vector<std::string> token = {state.at("Token")};
    connection.Query(capture_->BeginWriting());
    // Of two runs that get here, only one may drop the other claims.
    if (!connection
             .Query("delete from " + claims + " where token = $1 and purged = 0 returning 1", token)
             .empty()) {
      capture_->Purge(connection, state.at("Mark"));
      connection.Query("delete from " + claims);
      connection.Query("insert into " + claims + " values ($1, 1)", token);
    }
    connection.Query("commit");
    capture_->Tidy(connection);
  }

  // That a column which is read for the first time has a value; empty if there is no such column.
  std::string HasNewValue() const {
    const auto known = last_.at("Columns").get<std::vector<std::string>>();
    std::vector<std::string> conditions;
    for (const Column& column : *columns_) {
      if (std::ranges::count(known, column.name) == 0)
        conditions.push_back(QuoteName(column.name) + " is not null");
    }
    return Join(conditions, " or ");
  }

  Task PlanDelta(Connection& connection) {
    const Columns& columns = *columns_;
    const std::string mark = LastMark();
    const Capture::Drain drain =
        base_ ? Capture::Drain{DrainThroughView(context_.table, columns,
                                                capture_->Touches(*base_, KeyOf(columns), mark))}
              : capture_->PlanDrain(connection, Captured(), columns, mark);
    // A column that is added with a default changes every row, and fires no trigger.
    std::string repeat = HasNewValue();
    const bool reload =
        (!repeat.empty() && KeyOf(columns).empty()) ||
        (base_ && !connection
                       .Query(fmt::format("select 1 from {} where op = 'T' and {} limit 1",
                                          capture_->Shadow(), capture_->Pending(mark)))
                       .empty());
    if (!repeat.empty() && !base_)
      repeat = "(" + repeat + ") and " + capture_->NotPending(Captured(), mark);
    if (!drain.repeat.empty()) repeat += (repeat.empty() ? "" : " or ") + drain.repeat;

    std::vector<Task> steps = {drain.task};
    if (reload) steps.emplace_back([](Reader& /*reader*/, Shaper& out) { out.Forget(); });
    if (reload || !repeat.empty()) {
      steps.push_back(TasksFor({snapshot_->Select(columns, reload ? "" : repeat)}, columns,
                               reload ? 'L' : 'U')[0]);
    }
    return [steps = std::move(steps)](Reader& reader, Shaper& out) {
      for (const Task& step : steps) step(reader, out);
    };
  }

  const DeltaContext context_;
  const Json last_;
  const std::string name_;
  std::optional<Table> base_;
  std::unique_ptr<Capture> capture_;
  Instant now_ = 0;
  Snapshot* snapshot_ = nullptr;
  const Columns* columns_ = nullptr;
  std::string basis_;
  bool settled_ = false;
  bool installed_ = false;
  Json next_;
};

}  // namespace

std::vector<std::string> RemoveTriggersSql(Source& source, const Position& last,
                                           const std::string& consumer, const Cancel& cancel) {
  return MakeCapture(source, CaptureName(StateOf(last), consumer), {})
      ->RemoveSql(*source.Connect(cancel));
}

std::unique_ptr<Delta> OpenTriggerDelta(const DeltaContext& context) {
  return std::make_unique<TriggerDelta>(context);
}

}  // namespace spile
