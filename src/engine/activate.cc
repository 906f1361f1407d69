#include "engine/activate.h"

#include "engine/define.h"

namespace spile {
namespace {

Definition DefineFromSource(Session& session, const Extractor& extractor, Target& target) {
  Source& source = session.SourceOf(extractor.source);
  const TableName name = FindTable(source, extractor.table, session.cancel()).name;
  const auto snapshot = source.Open(name, {}, session.cancel());
  Definition definition = Define(extractor, snapshot->table(), target.holdings());
  snapshot->Split(definition.columns);
  return definition;
}

}  // namespace

Activation Check(Session& session, const Extractor& extractor) {
  const auto target = session.OpenTarget(extractor);
  Definition definition = DefineFromSource(session, extractor, *target);
  target->CheckWritable();
  return {std::move(definition), target->Location()};
}

Activation Activate(Session& session, const Extractor& extractor) {
  const auto target = session.OpenTarget(extractor);
  // A mistake in the config must not leave an empty container behind.
  if (!target->IsActivated()) DefineFromSource(session, extractor, *target);
  target->Acquire();
  Definition definition = DefineFromSource(session, extractor, *target);
  const int version = target->Define(definition);
  return {std::move(definition), target->Location(), version};
}

}  // namespace spile
