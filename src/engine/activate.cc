#include "engine/activate.h"

#include "delta/trigger/trigger.h"
#include "engine/extraction.h"
#include "engine/job.h"

namespace spile {
namespace {

// A position that only a new init can replace must not keep the table from being activated for it.
Health Examine(Extraction& extraction, const Extractor& extractor, bool for_init) {
  const Request::LoadType usual = extraction.ChooseLoad(std::nullopt);
  const bool init = for_init && extractor.delta.type != DeltaOptions::kFull;
  Health health = extraction.Examine(init ? Request::LoadType::kInit : usual, {});
  extraction.RequireReadable();
  extraction.CloseSnapshot();
  return health;
}

void Execute(Session& session, const Extractor& extractor, const std::vector<std::string>& sql) {
  if (sql.empty()) return;
  const auto connection = session.SourceOf(extractor.source).Connect(session.cancel());
  try {
    for (const std::string& statement : sql) connection->Query(statement);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kFailed) throw error.At("the source is unchanged");
    throw Error::Failed(std::string("the source is unchanged: ") + error.what(),
                        "this takes the table's owner; --print shows the SQL for a DBA to run");
  }
}

std::optional<Request> Clear(Session& session, const Extractor& extractor, Extraction& extraction) {
  if (!extraction.holdings().position.is_set()) return std::nullopt;
  const Position cleared = extraction.holdings().position.Cleared();
  Request request = NewRequest(session, extractor, {.job_name = "spile reset"});
  request.load_type = Request::LoadType::kInitOnly;
  const auto load = extraction.target().Begin(request);
  load->SetPosition(cleared, {});
  request.status = Request::Status::kSucceeded;
  load->End(request);
  return request;
}

}  // namespace

Activation Check(Session& session, const Extractor& extractor, bool may_be_broken) {
  Extraction extraction(session, extractor, session.cancel());
  Examine(extraction, extractor, may_be_broken);
  if (!may_be_broken && extraction.holdings().position.is_set()) extraction.RequireHealth();
  extraction.target().CheckWritable();
  return {extraction.definition(), extraction.target().Location(), 0,
          extraction.delta().InstallSql()};
}

Activation Activate(Session& session, const Extractor& extractor) {
  Extraction extraction(session, extractor, session.cancel());
  // A mistake in the config must not leave an empty container behind.
  if (!extraction.target().IsActivated()) Examine(extraction, extractor, true);
  extraction.Acquire();
  extraction.delta().Settle();
  Examine(extraction, extractor, true);
  std::vector<std::string> sql = extraction.delta().InstallSql();
  Execute(session, extractor, sql);
  return {extraction.definition(), extraction.target().Location(),
          extraction.target().Define(extraction.definition()), std::move(sql)};
}

std::vector<std::string> Deactivate(Session& session, const Extractor& extractor, bool print) {
  Extraction extraction(session, extractor, session.cancel());
  if (!print && extraction.target().IsActivated()) extraction.Acquire();
  std::vector<std::string> sql =
      RemoveTriggersSql(session.SourceOf(extractor.source), extraction.holdings().position,
                        extraction.Consumer(), session.cancel());
  if (print) return sql;
  Execute(session, extractor, sql);
  if (extractor.delta.type == DeltaOptions::kTrigger) Clear(session, extractor, extraction);
  return sql;
}

std::optional<Request> ClearPosition(Session& session, const Extractor& extractor) {
  Extraction extraction(session, extractor, session.cancel());
  if (!extraction.target().IsActivated()) return std::nullopt;
  extraction.Acquire();
  return Clear(session, extractor, extraction);
}

void Recover(Session& session, const Extractor& extractor) {
  Extraction extraction(session, extractor, session.cancel());
  if (!extraction.target().IsActivated()) return;
  extraction.Acquire();
  extraction.delta().Settle();
}

}  // namespace spile
