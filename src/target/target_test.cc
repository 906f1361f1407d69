// What every Target must do.
#include "target/target.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "target/files/target.h"
#include "testing/helpers.h"

namespace spile {
namespace {

using Status = Request::Status;

struct Implementation {
  const char* name;
  std::unique_ptr<Target> (*open)(const std::string& folder, const std::string& extractor);
  Rows (*read)(const std::string& folder);  // As a consumer sees them.
};

std::unique_ptr<Target> OpenFiles(const std::string& folder, const std::string& extractor) {
  return OpenFileTarget({folder, extractor, "t", {.header = false, .package_rows = 2}}, OpenStore,
                        SystemClock());
}

Rows ReadFiles(const std::string& folder) {
  const auto store = OpenStore({folder, "t/data", ""});
  std::string text;
  for (const std::string& name : store->List("")) text += *store->Get(name);
  Rows rows = Split(text, '\n');
  rows.pop_back();
  return rows;
}

class TargetTest : public testing::TestWithParam<Implementation> {
 protected:
  std::unique_ptr<Target> Open(const std::string& extractor = "e") {
    return GetParam().open(folder_.path(), extractor);
  }
  Rows Visible() { return Sorted(GetParam().read(folder_.path())); }

  // A request with a writer for each of `shares`. Without a status it is dropped before it ends.
  Request Send(const std::vector<Rows>& shares, std::optional<Status> status,
               bool truncate = false) {
    const auto target = Open();
    target->Acquire();
    target->Define(definition_);
    const Rows before = Visible();
    Request request{.extractor = "e", .target_table = "t", .truncate = truncate};
    const auto load = target->Begin(request);
    for (const Rows& share : shares) {
      Batch batch(definition_.columns);
      batch.Reset(std::ssize(share));
      for (const std::string& text : share) batch.columns[0].AppendBytes(batch.rows++, text);
      const auto writer = load->OpenWriter(kMiB);
      writer->Write(batch);
      writer->Close();
      request.lines_read = request.lines_transferred += batch.rows;
    }
    EXPECT_EQ(Visible(), before);
    if (!status) return request;
    request.status = *status;
    load->End(request);
    return request;
  }

  std::string Statuses(int64_t most) {
    std::string letters;
    for (const Request& request : Open()->History(most)) {
      letters += std::to_string(request.number) + static_cast<char>(request.status);
    }
    return letters;
  }

  const QuietLog quiet_;
  const TemporaryFolder folder_;
  Definition definition_{.source = {"", "t"}, .columns = ColumnsOf({{Type::kText}})};
};

INSTANTIATE_TEST_SUITE_P(, TargetTest,
                         testing::Values(Implementation{"Files", OpenFiles, ReadFiles}),
                         [](const auto& test) { return test.param.name; });

TEST_P(TargetTest, LookingActivatesNothing) {
  Open()->CheckWritable();
  EXPECT_EQ(Statuses(9), "");
  EXPECT_FALSE(Open()->holdings().definition);
  EXPECT_FALSE(Open()->IsActivated());
}

TEST_P(TargetTest, ShowsTheRowsOfRequestsThatSucceededAndRecordsAll) {
  EXPECT_EQ(Send({{"a", "b", "c"}, {}, {"d"}}, Status::kSucceeded).lines_transferred, 4);
  EXPECT_EQ(Send({{"failed"}}, Status::kError).lines_transferred, 0);
  Send({{"died"}}, std::nullopt);
  Send({}, Status::kSucceeded);
  EXPECT_EQ(Send({{"e"}}, Status::kSucceeded).number, 5);
  EXPECT_EQ(Visible(), (Rows{"a", "b", "c", "d", "e"}));
  EXPECT_EQ(Open()->holdings().rows, 5);
  EXPECT_EQ(Statuses(9), "1S2E3F4S5S");
  EXPECT_EQ(Statuses(2), "4S5S");
}

TEST_P(TargetTest, OnlyATruncatingRequestThatSucceedsReplaces) {
  Send({{"a", "b", "c"}}, Status::kSucceeded);
  Send({{"failed"}}, Status::kError, true);
  Send({{"died"}}, std::nullopt, true);
  Send({{"d"}}, Status::kSucceeded);
  EXPECT_EQ(Visible(), (Rows{"a", "b", "c", "d"}));
  Send({{"e"}}, Status::kSucceeded, true);
  EXPECT_EQ(Visible(), Rows{"e"});
  Send({}, Status::kSucceeded, true);
  EXPECT_EQ(Visible(), Rows{});
  EXPECT_EQ(Open()->holdings().rows, 0);
}

TEST_P(TargetTest, ACommitThatLacksRowsBecomesAnError) {
  const auto target = Open();
  target->Acquire();
  target->Define(definition_);
  Request request{.status = Status::kSucceeded, .lines_read = 1, .lines_transferred = 1};
  EXPECT_EQ(KindThrown([&] { target->Begin(request)->End(request); }), Error::Kind::kFailed);
  EXPECT_EQ(request.status, Status::kError);
  EXPECT_EQ(Statuses(9), "1E");
}

TEST_P(TargetTest, EachChangedDefinitionIsANewVersionAndHoldingsKeepThatOfTheRows) {
  EXPECT_EQ(Send({{"a"}}, Status::kSucceeded).schema_version, 1);
  const auto target = Open();
  target->Acquire();
  EXPECT_EQ(target->Define(definition_), 1);
  definition_.columns[0].name = "renamed";
  EXPECT_EQ(target->Define(definition_), 2);
  EXPECT_EQ(Open()->holdings().definition.value().columns.at(0).name, "c0");
}

TEST_P(TargetTest, BelongsToOneExtractorAndOneRunAtATime) {
  auto holder = Open();
  holder->Acquire();
  holder->Define(definition_);
  EXPECT_EQ(KindThrown([&] { Open()->Acquire(); }), Error::Kind::kTemporary);
  EXPECT_TRUE(Open()->IsActivated());
  holder.reset();
  EXPECT_EQ(KindThrown([&] { Open("other")->Acquire(); }), Error::Kind::kUsage);
  Open()->Acquire();
}

}  // namespace
}  // namespace spile
