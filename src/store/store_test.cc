// What every Store must do.
#include "store/store.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "testing/helpers.h"

namespace spile {
namespace {

using Names = std::vector<std::string>;

struct Implementation {
  const char* name;
  std::string (*url)(const TemporaryFolder&);  // Of an empty place.
};

class StoreTest : public testing::TestWithParam<Implementation> {
 protected:
  std::unique_ptr<Store> Open(const std::string& folder = "root") {
    return OpenStore({url_, folder, "own"});
  }

  const TemporaryFolder folder_;
  const std::string url_ = GetParam().url(folder_);
  const std::unique_ptr<Store> store_ = Open();
};

INSTANTIATE_TEST_SUITE_P(, StoreTest,
                         testing::Values(Implementation{
                             "Local", [](const TemporaryFolder& folder) { return folder.path(); }}),
                         [](const auto& test) { return test.param.name; });

struct Collector final : Sink {
  void Write(std::string_view more) override { bytes += more; }
  std::string bytes;
};

TEST_P(StoreTest, AMissingKeyIsNoError) {
  Collector collector;
  EXPECT_EQ(store_->Get("a/b"), std::nullopt);
  EXPECT_EQ(store_->Size("a/b"), std::nullopt);
  EXPECT_FALSE(store_->Read("a/b", collector));
  EXPECT_EQ(store_->List("a"), Names{});
  EXPECT_EQ(store_->Move("a/b", "c"), Store::Moved::kNoSource);
  store_->Delete("a/b");
}

TEST_P(StoreTest, PutReplacesAndPutIfAbsentDoesNot) {
  const std::string key = "a b/é%2F+#?.x";
  EXPECT_TRUE(store_->PutIfAbsent(key, ""));
  EXPECT_FALSE(store_->PutIfAbsent(key, "second"));
  EXPECT_EQ(Open()->Get(key), "");
  store_->Put(key, "third");
  EXPECT_EQ(Open()->Get(key), "third");
  EXPECT_EQ(Open("other")->Get(key), std::nullopt);
  store_->Delete(key);
  EXPECT_EQ(store_->Size(key), std::nullopt);
}

TEST_P(StoreTest, OneOfTheCallersThatRaceForAKeyWins) {
  constexpr int kKeys = 50;
  std::atomic<int> wins = 0;
  std::vector<std::jthread> threads;
  for (const char* name : {"a", "b", "c", "d"}) {
    threads.emplace_back([&, name] {
      for (int key = 0; key < kKeys; ++key) {
        const bool won = store_->PutIfAbsent("race/" + std::to_string(key), name);
        EXPECT_EQ(store_->Get("race/" + std::to_string(key)) == name, won);
        wins += won ? 1 : 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wins, kKeys);
}

TEST_P(StoreTest, ListsTheObjectsDirectlyInAFolderInOrder) {
  for (const char* key : {"f/b", "f/a", "f/B", "f/sub/c", "ff/d", "top"}) store_->Put(key, "x");
  store_->MakeFolder("f/empty");
  EXPECT_EQ(store_->List("f"), (Names{"B", "a", "b"}));
  EXPECT_EQ(store_->List(""), Names{"top"});
}

TEST_P(StoreTest, AnUploadOfAnySizeComesBackWholeAndAnAbandonedOneNotAtAll) {
  Random random;
  for (const int pieces : {0, 1, 70}) {
    const std::string key = "up/" + std::to_string(pieces);
    const std::string text = random.Text(100'000, {"\0\n\xff"
                                                   "abc",
                                                   6});
    std::string written;
    const auto upload = store_->Create(key);
    for (int i = 0; i < pieces; ++i) {
      const std::string piece = text.substr(random.Below(text.size()));
      upload->Write(piece);
      written += piece;
    }
    upload->Finish();
    Collector collector;
    EXPECT_TRUE(store_->Read(key, collector));
    EXPECT_TRUE(collector.bytes == written && store_->Get(key) == written);
    EXPECT_EQ(store_->Size(key), written.size());
  }
  store_->Create("abandoned")->Write(std::string(3'000'000, 'x'));
  EXPECT_EQ(store_->Size("abandoned"), std::nullopt);
}

TEST_P(StoreTest, MoveNeverReplaces) {
  store_->Put("a", "first");
  store_->Put("b", "second");
  EXPECT_EQ(store_->Move("a", "new/c"), Store::Moved::kYes);
  EXPECT_EQ(store_->Move("b", "new/c"), Store::Moved::kTargetExists);
  EXPECT_EQ(store_->Get("a"), std::nullopt);
  EXPECT_EQ(store_->Get("b"), "second");
  EXPECT_EQ(store_->Get("new/c"), "first");
}

TEST_P(StoreTest, TheLeaseHasOneHolderAtATime) {
  auto lease = store_->TryLease();
  ASSERT_TRUE(lease);
  EXPECT_FALSE(Open()->TryLease());
  EXPECT_TRUE(Open("other")->TryLease());
  lease.reset();
  EXPECT_TRUE(Open()->TryLease());
}

TEST_P(StoreTest, CheckingForWritesLeavesNothing) {
  store_->CheckWritable();
  store_->Put("a", "");
  store_->CheckWritable();
  EXPECT_EQ(store_->List(""), Names{"a"});
  EXPECT_EQ(Open("")->List(""), Names{});
}

}  // namespace
}  // namespace spile
