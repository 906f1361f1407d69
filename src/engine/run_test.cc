// The commit protocol, under a fault or a rival at every call to the store.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "testing/lake.h"

namespace spile {
namespace {

using Status = Request::Status;

bool IsCommit(const std::string& call) { return call.starts_with("PutIfAbsent _spile/journal/"); }

void CrashAtCommit(Faults& faults, Faults::Mode mode) {
  faults.mode = mode;
  faults.before = [&faults](int number, const std::string& call) {
    if (IsCommit(call) && faults.at < 0) faults.at = number;
  };
}

int Commits(Lake& lake, const std::string& job_name) {
  return std::ranges::count_if(lake.Records(), [&](const Record& record) {
    return record.request.status == Status::kSucceeded && record.request.job_name == job_name;
  });
}

std::string ErrorOf(const Outcome& outcome) { return outcome.error ? outcome.error->what() : ""; }

// What is wrong with the folder now, or else after one more run.
std::string WrongNowOrAfterRerun(Lake& lake) {
  if (std::string broken = lake.BrokenPromises(); !broken.empty()) return broken;
  lake.options.job_name = "rerun";
  const std::string error = ErrorOf(lake.Run());
  const std::string wrong = error.empty() ? lake.DifferencesFromSource() : error;
  return wrong.empty() ? "" : "after a rerun: " + wrong;
}

struct Scenario {
  const char* name;
  int earlier_loads = 0;
  bool truncate = false;
  int workers = 1;
};

class Sweep : public testing::TestWithParam<Scenario> {
 protected:
  Sweep() {
    for (int i = 0; i < GetParam().earlier_loads; ++i) EXPECT_EQ(ErrorOf(lake_.Run()), "");
    lake_.extractor.truncate = GetParam().truncate;
    lake_.extractor.files.one_file = GetParam().workers > 1;
    lake_.budget.workers = GetParam().workers;
    lake_.options.range_bytes = 32;
    lake_.Save("start");
  }

  Outcome RunFromStart(Faults& faults) {
    lake_.Restore("start");
    lake_.options.job_name = "swept";
    return lake_.Run(faults);
  }

  Lake lake_;
};

TEST_P(Sweep, AFaultAtAnyCallLosesAndRepeatsNothing) {
  for (const auto mode : {Faults::kFailBefore, Faults::kFailAfter, Faults::kCrashBefore,
                          Faults::kCrashAfter, Faults::kCrashInside}) {
    for (int at = 0;; ++at) {
      Faults faults{.at = at, .mode = mode};
      const Outcome outcome = RunFromStart(faults);
      SCOPED_TRACE(testing::Message() << "mode " << mode << " at " << faults.failed_call);
      const int commits = Commits(lake_, "swept");
      if (!outcome.error) {
        ASSERT_EQ(commits, 1);
        ASSERT_EQ(lake_.DifferencesFromSource(), "");
      }
      if (outcome.request) {
        ASSERT_EQ(outcome.request->status, lake_.Records().back().request.status);
      }
      ASSERT_EQ(WrongNowOrAfterRerun(lake_), "");
      ASSERT_EQ(Commits(lake_, "swept"), commits);
      if (faults.failed_call.empty()) {
        ASSERT_GT(at, 30);
        break;
      }
    }
  }
}

// A scheduler retries on a temporary error, and a second full load would add the rows again.
TEST(Commit, ARequestThatCommittedNeverReportsATemporaryError) {
  Lake lake;
  lake.Save("start");
  for (const auto mode : {Faults::kFailAfter, Faults::kCrashAfter}) {
    for (int at = 0;; ++at) {
      lake.Restore("start");
      Faults faults{.at = at, .mode = mode};
      const Outcome outcome = lake.Run(faults);
      if (faults.failed_call.empty()) break;
      if (!outcome.error || Commits(lake, "") == 0) continue;
      EXPECT_NE(outcome.error->kind(), Error::Kind::kTemporary) << faults.failed_call;
    }
  }
}

class SerialSweep : public Sweep {};

TEST_P(SerialSweep, ACrashAtAnyCallOfTheRecoveryLosesAndRepeatsNothing) {
  // Only these leave the folder in a state that no earlier crash has left it in.
  const auto changes = [](const std::string& call) {
    return call.starts_with("Put") || call.starts_with("Move") || call.starts_with("Delete") ||
           call.starts_with("Write");
  };
  for (int first = 0;; ++first) {
    Faults crash{.at = first, .mode = Faults::kCrashInside};
    RunFromStart(crash);
    if (crash.failed_call.empty()) break;
    if (!changes(crash.failed_call)) continue;
    lake_.Save("crashed");
    std::vector<int> calls;
    Faults watch{.before = [&](int number, const std::string& call) {
      if (changes(call)) calls.push_back(number);
    }};
    ASSERT_TRUE(lake_.Recover(watch)) << crash.failed_call;
    for (const int second : calls) {
      lake_.Restore("crashed");
      Faults again{.at = second, .mode = Faults::kCrashInside};
      ASSERT_FALSE(lake_.Recover(again));
      ASSERT_EQ(WrongNowOrAfterRerun(lake_), "")
          << crash.failed_call << ", then " << again.failed_call;
    }
  }
}

// Pauses a run at each of its calls while a rival runs, as if its lease had expired.
class Fencing : public Sweep {
 protected:
  void ForEachPause(bool rival_dies, const std::function<void(const Outcome&)>& check) {
    for (int at = 0; !HasFatalFailure(); ++at) {
      std::string paused_at;
      Faults paused{.ignore_lease = true, .before = [&](int number, const std::string& call) {
                      if (number != at) return;
                      paused_at = call;
                      RunRival(rival_dies);
                    }};
      const Outcome outcome = RunFromStart(paused);
      if (paused_at.empty()) break;
      SCOPED_TRACE("paused at " + paused_at + ": " + ErrorOf(outcome));
      check(outcome);
    }
  }

 private:
  void RunRival(bool dies) {
    Faults rival{.ignore_lease = true};
    if (dies) rival.mode = Faults::kCrashBefore;
    // It dies with its own request committed, ahead of moving its first file.
    rival.before = [&](int number, const std::string& call) {
      if (dies && call.starts_with("Move") && Commits(lake_, "rival") == 1) rival.at = number;
    };
    lake_.options.job_name = "rival";
    EXPECT_EQ(lake_.Run(rival).error.has_value(), dies);
  }
};

TEST_P(Fencing, OneRunCommitsEachNumberAndTheLoserPublishesNothing) {
  for (const bool rival_dies : {false, true}) {
    std::set<bool> results;
    ForEachPause(rival_dies, [&](const Outcome& outcome) {
      results.insert(outcome.error.has_value());
      ASSERT_EQ(Commits(lake_, "rival"), 1);
      ASSERT_EQ(Commits(lake_, "swept"), outcome.error ? 0 : 1);
      ASSERT_EQ(WrongNowOrAfterRerun(lake_), "");
    });
    EXPECT_EQ(results.size(), 2U);
  }
}

TEST_P(Fencing, TheLoserGetsATemporaryError) {
  ForEachPause(false, [](const Outcome& outcome) {
    EXPECT_TRUE(!outcome.error || outcome.error->kind() == Error::Kind::kTemporary);
  });
}

constexpr Scenario kFirst = {"FirstLoad"};
constexpr Scenario kAppend = {"Append", 1};
constexpr Scenario kTruncate = {"Truncate", 2, true};
constexpr Scenario kShared = {"TwoWorkersOneFile", 1, true, 2};
std::string NameOf(const testing::TestParamInfo<Scenario>& info) { return info.param.name; }
INSTANTIATE_TEST_SUITE_P(, Sweep, testing::Values(kFirst, kAppend, kTruncate, kShared), NameOf);
INSTANTIATE_TEST_SUITE_P(, SerialSweep, testing::Values(kFirst, kAppend, kTruncate), NameOf);
INSTANTIATE_TEST_SUITE_P(, Fencing, testing::Values(kFirst, kAppend, kTruncate), NameOf);

// The run that staged them may only be paused, and could still commit.
TEST(Recovery, RecordsAnAbandonedRequestBeforeItDropsWhatWasStaged) {
  Lake lake;
  Faults crash;
  CrashAtCommit(crash, Faults::kCrashBefore);
  lake.Run(crash);
  const std::vector<std::string> staged = lake.Staged();
  ASSERT_EQ(staged.size(), 5U);
  Faults watch{.before = [&](int, const std::string& call) {
    EXPECT_TRUE(lake.Staged() == staged || !lake.Records().empty()) << call;
  }};
  ASSERT_TRUE(lake.Recover(watch));
  EXPECT_EQ(lake.Records().at(0).request.status, Status::kDied);
  EXPECT_TRUE(lake.Staged().empty());
}

TEST(Recovery, KeepsTheOldCopyIfTheCommittedOneWasDeletedFromStaging) {
  Lake lake;
  lake.extractor.truncate = true;
  const Request old = lake.Run().request.value();
  Faults crash;
  CrashAtCommit(crash, Faults::kCrashAfter);
  lake.Run(crash);
  const Record committed = lake.Records().at(1);
  for (const std::string& key : committed.staged) lake.store().Delete(key);
  Faults none;
  lake.Recover(none);
  for (const DataFile& file : old.files) EXPECT_EQ(lake.store().Size(file.path), file.bytes);
}

TEST(Journal, TheCallsOfARunDoNotGrowWithIt) {
  for (const bool truncate : {false, true}) {
    Lake lake;
    lake.extractor.truncate = truncate;
    // From the third on, each truncating run follows one that has replaced files itself.
    lake.Run();
    lake.Run();
    std::set<int> counts;
    for (int i = 0; i < 30; ++i) {
      Faults counter;
      ASSERT_EQ(ErrorOf(lake.Run(counter)), "");
      counts.insert(counter.calls);
    }
    EXPECT_EQ(counts.size(), 1U);
  }
}

TEST(Journal, TimesNeverRunBackwardsThoughTheClockDoes) {
  struct Backwards final : Clock {
    Instant Now() const override { return now -= kSecond; }
    mutable std::atomic<Instant> now = 20'000 * kDay;
  } clock;
  Lake lake;
  lake.clock = &clock;
  lake.Run();
  lake.Save("start");
  for (int at = 0;; ++at) {
    lake.Restore("start");
    Faults crash{.at = at, .mode = Faults::kCrashBefore};
    lake.Run(crash);
    lake.Run();
    std::vector<Instant> times;
    for (const Record& record : lake.Records()) {
      times.insert(times.end(), {record.request.start, record.request.finish});
    }
    EXPECT_TRUE(std::ranges::is_sorted(times)) << "after a crash at " << crash.failed_call;
    if (crash.failed_call.empty()) break;
  }
}

}  // namespace
}  // namespace spile
