#include "engine/status.h"

#include "engine/extraction.h"
#include "source/select.h"

namespace spile {
namespace {

using enum Request::LoadType;

void DryRun(Extraction& extraction, const BatchSink& sink) {
  const Extraction::Plan plan = extraction.MakePlan();
  Shaper::Shared shared{.layout = extraction.definition().columns};
  Shaper shaper(shared, sink);
  const auto reader = extraction.snapshot().BorrowReader();
  for (const Task& task : plan.tasks) task(*reader, shaper);
}

Backlog CountByReading(Extraction& extraction) {
  Backlog counted;
  DryRun(extraction, [&](Batch& batch) {
    counted.rows += batch.rows;
    for (const Vector& column : batch.columns) {
      const int64_t width = column.type().width();
      counted.bytes += width == 0 ? std::ssize(column.BytesOf(0, batch.rows)) : width * batch.rows;
    }
  });
  return counted;
}

int64_t CountAll(Extraction& extraction) {
  Snapshot& snapshot = extraction.snapshot();
  const std::string sql = Where("select count(*) from " + QuoteTable(snapshot.table().name),
                                {extraction.delta().Due()});
  return snapshot.connection().Query(sql)[0].Integer(0);
}

}  // namespace

Status GetStatus(Session& session, const Extractor& extractor) {
  Extraction extraction(session, extractor, session.cancel());
  Status status{.state = extraction.target().IsActivated() ? Status::kActive : Status::kSaved,
                .source = extractor.table,
                .holdings = extraction.holdings()};
  try {
    const Request::LoadType load = extraction.ChooseLoad(std::nullopt);
    const Health health = extraction.Examine(load, {});
    status.source = extraction.definition().source.Display();
    status.backlog = extraction.delta().Measure();
    if (health.state != Health::kReady)
      status.state = load == kDelta ? Status::kCaptureBroken : Status::kSaved;
    if (load == kDelta) {
      status.pending_rows = CountByReading(extraction).rows;
    } else {
      if (health.state == Health::kReady) extraction.MakePlan();
      status.pending_rows = CountAll(extraction);
    }
  } catch (const Error& error) {
    session.cancel().Check();
    status.problem = error;
    const bool stuck = error.kind() != Error::Kind::kTemporary && extraction.has_snapshot();
    if (stuck && status.holdings.position.is_set()) status.state = Status::kCaptureBroken;
  }
  return status;
}

Backlog MeasurePending(Session& session, const Extractor& extractor) {
  Extraction extraction(session, extractor, session.cancel());
  extraction.Examine(extraction.ChooseLoad(kDelta), {});
  extraction.RequireHealth();
  const std::optional<Backlog> backlog = extraction.delta().Measure();
  // A new column can change rows of which the shadow table knows nothing.
  return backlog && (backlog->rows > 0 || !extraction.delta().HasNewColumns())
             ? *backlog
             : CountByReading(extraction);
}

void PreviewDelta(Session& session, const Extractor& extractor,
                  const std::function<bool(const Columns&, const Batch&)>& sink) {
  Cancel enough(&session.cancel());
  Extraction extraction(session, extractor, enough);
  extraction.Examine(extraction.ChooseLoad(kDelta), {});
  try {
    DryRun(extraction, [&](Batch& batch) {
      batch.SortBadValues();
      if (!sink(extraction.definition().columns, batch)) enough.Raise();
      enough.Check();
    });
  } catch (const Error&) {
    if (!enough.raised() || session.cancel().raised()) throw;
  }
}

}  // namespace spile
