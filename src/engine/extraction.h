#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "delta/delta.h"
#include "engine/session.h"

namespace spile {

// An extractor with its source, target and delta: the steps that all commands are made of. For one
// thread at a time, and for one look at the source.
class Extraction {
 public:
  // Reaches out to nothing yet. The arguments must outlive it.
  Extraction(Session& session, const Extractor& extractor, const Cancel& cancel);

  Target& target() { return *target_; }
  // As they were when first asked for, or when the lease was taken.
  const Holdings& holdings();
  Delta& delta();
  // Tells this extractor and target from any other.
  std::string Consumer() const { return target_->Location() + "\n" + extractor_.name; }

  void Acquire();

  // The load that the user's wish, or else the position, calls for.
  Request::LoadType ChooseLoad(std::optional<Request::LoadType> wanted);

  // Takes the snapshot and defines the result for a load of this type.
  Health Examine(Request::LoadType load, SplitOptions split);
  // After Examine.
  Snapshot& snapshot() { return *snapshot_; }
  const Definition& definition() const { return definition_; }
  bool has_snapshot() const { return snapshot_ != nullptr; }
  void CloseSnapshot() { snapshot_.reset(); }

  struct Plan {
    std::vector<Task> tasks;
    bool starts_again = false;  // Whether a `T` row must come first.
  };
  // After Examine, for the same load. Throws if the delta's health does not allow it.
  Plan MakePlan();
  // After Examine, in place of a plan: throws if the source will not let the columns be read.
  void RequireReadable() { snapshot_->Split(read_); }
  // Throws as MakePlan would.
  void RequireHealth() const;

 private:
  // What is read for the load.
  Request::LoadType EffectiveLoad() const;

  Session& session_;
  const Extractor& extractor_;
  const Cancel& cancel_;
  const std::unique_ptr<Target> target_;
  std::optional<Holdings> holdings_;
  TableName table_;
  std::unique_ptr<Delta> delta_;
  std::unique_ptr<Snapshot> snapshot_;
  Request::LoadType load_ = Request::LoadType::kRepair;
  Definition definition_;
  Columns read_;
  Health health_;
};

}  // namespace spile
