#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "base/file.h"
#include "db/sqlite.h"
#include "engine/activate.h"
#include "engine/run.h"
#include "testing/faulty_store.h"
#include "testing/helpers.h"

namespace spile {
namespace {

// A table with no key, where a change that arrives twice cannot hide.
class DeltaSweep : public testing::TestWithParam<DeltaOptions::Type> {
 protected:
  DeltaSweep()
      : database_(folder_.path() + "/source.db", SqliteConnection::Mode::kCreate, cancel_) {
    database_.Query("create table t (n integer); insert into t values (1), (1)");
    extractor_.name = extractor_.table = extractor_.target_table = "t";
    extractor_.source = {
        "source", [this] { return Endpoint{Secret("sqlite:" + folder_.path() + "/source.db")}; }};
    extractor_.target = {"lake", [this] { return Endpoint{Secret(folder_.path())}; }};
    extractor_.files.header = false;
    extractor_.technical_columns = {"", "", "_op", ""};
    extractor_.delta.type = GetParam();
    if (GetParam() != DeltaOptions::kTrigger) extractor_.delta.columns = {{{"n", "test"}}};
    Session session(cancel_);
    Activate(session, extractor_);
  }

  bool Succeeds(Faults& faults) {
    Session session(cancel_, {}, SystemClock(), FaultyStores(faults));
    RunObserver observer;
    return !spile::Run(session, {extractor_}, {}, observer).at(0).error;
  }

  // How often each number has arrived.
  std::map<int64_t, int> Delivered() const {
    std::map<int64_t, int> counts;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path() + "/t/data")) {
      for (const std::string& line : Split(Trim(ReadUserFile(file.path(), kMiB)), '\n')) {
        ++counts[ToInteger(Split(line, ',')[0]).value_or(-1)];
      }
    }
    return counts;
  }

  const QuietLog quiet_;
  const TemporaryFolder folder_;
  const Cancel cancel_{};
  SqliteConnection database_;
  Extractor extractor_;
};

TEST_P(DeltaSweep, EachChangeArrivesOnceWhicheverStoreCallFails) {
  Faults none;
  ASSERT_TRUE(Succeeds(none));
  std::map<int64_t, int> expected = {{1, 2}};
  int64_t n = 1;
  for (const Faults::Mode mode : {Faults::kFailBefore, Faults::kFailAfter, Faults::kCrashBefore,
                                  Faults::kCrashAfter, Faults::kCrashInside}) {
    for (int call = 0;; ++call) {
      database_.Query("insert into t values ($1), ($1)", {std::to_string(++n)});
      expected[n] = 2;
      Faults faults{.at = call, .mode = mode};
      Succeeds(faults);
      ASSERT_TRUE(Succeeds(none)) << "after call " << call;
      ASSERT_EQ(Delivered(), expected) << "after call " << call;
      if (faults.failed_call.empty()) break;
    }
  }
  EXPECT_GT(n, 80);
}

INSTANTIATE_TEST_SUITE_P(All, DeltaSweep,
                         testing::Values(DeltaOptions::kIncreasing, DeltaOptions::kValue,
                                         DeltaOptions::kTrigger));

}  // namespace
}  // namespace spile
