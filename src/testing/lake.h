#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/run.h"
#include "target/files/journal.h"
#include "testing/faulty_store.h"
#include "testing/helpers.h"

namespace spile {

// A SQLite table of ten good rows and two bad ones, an extractor that makes three CSV files and a
// rejects file of it, and the folder that they go to.
class Lake {
 public:
  Lake();

  Outcome Run(Faults& faults);
  Outcome Run();
  // Completes what earlier runs left undone, with no new request. False if that fails.
  bool Recover(Faults& faults);

  // Keeps the folder's present state under `name`, and goes back to it.
  void Save(const std::string& name);
  void Restore(const std::string& name);

  std::vector<Record> Records();
  std::vector<std::string> Staged();
  Store& store() { return *store_; }

  // What is wrong with the folder, or nothing. The first must hold at every moment, and the second
  // after a run that succeeded.
  std::string BrokenPromises();
  std::string DifferencesFromSource();

  Extractor extractor;
  Budget budget;
  RunOptions options;
  const Clock* clock = &SystemClock();

 private:
  bool IsWhole(const std::string& key, const DataFile& file);
  Rows Lines(const std::string& folder);

  const QuietLog quiet_;
  const TemporaryFolder folder_;
  const Cancel cancel_{};
  const std::unique_ptr<Store> store_;
  Rows good_lines_;
};

}  // namespace spile
