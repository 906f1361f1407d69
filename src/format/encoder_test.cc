// What every Encoder must do, with each of its compressions.
#include "format/encoder.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <thread>

#include "base/clock.h"
#include "testing/read_back.h"

namespace spile {
namespace {

// The value that `seed` stands for: equal seeds give equal values.
void SetValue(Vector& vector, int row, uint64_t seed) {
  uint64_t bits = (seed + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
  const auto number = static_cast<int64_t>(bits ^ bits >> 29);
  static constexpr std::array<double, 4> kOdd = {0.0, -0.0, INFINITY, NAN};
  static constexpr auto kTexts = std::to_array<std::string_view>(
      {"", "\\.", " ", "\"", "a,b;", "\n", "\r", "NULL", "é", "z", {"z\0", 2}, "\\"});
  switch (vector.type().kind) {
    case Type::kBool:
      vector.values<int32_t>()[row] = number & 1;
      break;
    case Type::kInt16:
      vector.values<int32_t>()[row] = static_cast<int16_t>(number);
      break;
    case Type::kInt32:
    case Type::kDate:
      vector.values<int32_t>()[row] = static_cast<int32_t>(number);
      break;
    case Type::kFloat32:
      vector.values<float>()[row] = seed < 3 ? kOdd[seed] : static_cast<float>(number) / 1e12F;
      break;
    case Type::kFloat64:
      vector.values<double>()[row] = seed < 4 ? kOdd[seed] : static_cast<double>(number) / 1e12;
      break;
    case Type::kTime:
      vector.values<int64_t>()[row] = bits % kDay;
      break;
    case Type::kText:
    case Type::kBytes: {
      std::string text(kTexts[seed % kTexts.size()]);
      if (seed >= kTexts.size()) text += std::to_string(bits).substr(0, 8 + seed % 11);
      if (seed % 97 == 96)
        text.append(bits % 200, vector.type().kind == Type::kText ? '"' : '\xff');
      vector.AppendBytes(row, text);
      break;
    }
    default:
      if (vector.type().width() == 16) {
        vector.values<Int128>()[row] = Int128{number} * (bits >> (1 + seed % 63));
      } else {
        vector.values<int64_t>()[row] = number / 10 >> (seed % 60);
      }
  }
}

// How a column's values are spread.
struct Shape {
  uint64_t distinct;
  int run = 1;
  int null_one_in = 0;
};

struct Sample {
  Sample(const std::vector<Type>& types, int count, const std::vector<Shape>& shapes)
      : columns(ColumnsOf(types)) {
    Random random;
    columns[0].name = "a \"name\", é";
    for (int done = 0; done < count; done += batches.back().rows) {
      Batch& batch = batches.emplace_back(columns);
      const int size =
          std::min<int>(count - done, 1 + random.Below(random.OneIn(3) ? 9 : count / 8));
      batch.Reset(size);
      batch.rows = size;
      for (Vector& vector : batch.columns) {
        const Shape& shape = shapes[random.Below(shapes.size())];
        uint64_t seed = 0;
        for (int row = 0; row < size; ++row) {
          if (row % shape.run == 0) seed = random.Below(shape.distinct);
          // What a NULL holds is undefined, so it holds a value.
          SetValue(vector, row, seed);
          if (shape.null_one_in != 0) vector.MarkNull(row, random.OneIn(shape.null_one_in));
        }
      }
      AppendRows(batch, rows);
    }
  }

  Columns columns;
  std::vector<Batch> batches;
  Rows rows;
};

constexpr uint64_t kAll = ~uint64_t{0} >> 1;

const Sample& AllTypes() {
  static const Sample kSample({{Type::kText},
                               {Type::kBool},
                               {Type::kInt16},
                               {Type::kInt32},
                               {Type::kInt64},
                               {Type::kFloat32},
                               {Type::kFloat64},
                               {Type::kDecimal, 18, 2},
                               {Type::kDecimal, 38, 10},
                               {Type::kDate},
                               {Type::kTime},
                               {Type::kTimestamp},
                               {Type::kTimestampTz},
                               {Type::kBytes}},
                              4000,
                              {{1}, {3}, {12, 1, 4}, {300, 40}, {kAll}, {kAll, 1, 50}, {5, 1, 1}});
  return kSample;
}

struct File final : Sink {
  void Write(std::string_view more) override { bytes += more; }
  std::string bytes;
};

struct Implementation {
  const char* name;
  FileOptions options;
  Rows (*read)(const std::string&, const FileSpec&);
  double least_fill;
};

class EncoderTest : public testing::TestWithParam<Implementation> {
 protected:
  // Writes `sample` with one lane, starting a new file whenever one is full, and reads it back.
  std::vector<File> RoundTrip(const Sample& sample, int64_t limit, int64_t memory = 32 * kMiB) {
    spec_.columns = sample.columns;
    spec_.options.max_file_size = limit;
    std::vector<File> files;
    Rows rows;
    rows_in_file_.clear();
    auto batch = sample.batches.begin();
    for (int row = 0; batch != sample.batches.end();) {
      const auto encoder = OpenEncoder(spec_, files.emplace_back());
      const auto lane = encoder->OpenLane(memory);
      while (batch != sample.batches.end() &&
             (row += lane->Write(*batch, row, batch->rows)) == batch->rows) {
        ++batch;
        row = 0;
      }
      lane->Flush();
      encoder->Finish();
      const Rows read = GetParam().read(files.back().bytes, spec_);
      if (read.empty()) throw Error::Failed("an empty file took no row");
      rows.insert(rows.end(), read.begin(), read.end());
      rows_in_file_.push_back(read.size());
    }
    EXPECT_EQ(Difference(rows, sample.rows), "");
    return files;
  }

  FileSpec spec_{.options = CompleteOptions(GetParam().options)};
  std::vector<size_t> rows_in_file_;
};

const std::vector<Implementation> kImplementations = {
    {"Csv", {}, ReadCsv, 0.9},
    {"CsvQuoted", {.header = false, .delimiter = ';', .quote_all = true}, ReadCsv, 0.9},
    {"CsvGzip", {"csv", "gzip"}, ReadCsv, 0.9},
    {"CsvGzipAtLevel", {"csv", "gzip", 1}, ReadCsv, 0.9},
    {"CsvZstd", {"csv", "zstd"}, ReadCsv, 0.9},
    {"ParquetSnappy", {"parquet"}, ReadParquet, 0.8},
    {"ParquetNone", {"parquet", "none"}, ReadParquet, 0.8},
    {"ParquetGzip", {"parquet", "gzip", 1}, ReadParquet, 0.8},
    {"ParquetZstd", {"parquet", "zstd"}, ReadParquet, 0.8},
};
INSTANTIATE_TEST_SUITE_P(, EncoderTest, testing::ValuesIn(kImplementations),
                         [](const auto& test) { return test.param.name; });

TEST_P(EncoderTest, EveryTypeComesBack) { EXPECT_EQ(RoundTrip(AllTypes(), kNoLimit).size(), 1U); }

TEST_P(EncoderTest, ALoneTextColumnKeepsNullsApartFromEmptyText) {
  RoundTrip(Sample({{Type::kText}}, 500, {{12, 1, 3}, {1, 1, 1}}), kNoLimit);
}

TEST_P(EncoderTest, LongColumnsComeBackWhetherTheirValuesRepeatOrNot) {
  // The first outgrows a dictionary that pays; the second never has one that does.
  static const Sample kRepeating({{Type::kInt64}}, 80'000, {{kAll, 2}, {kAll, 2, 99}});
  static const Sample kUnique({{Type::kText}}, 30'000, {{kAll}, {kAll, 1, 9}});
  RoundTrip(kRepeating, kNoLimit);
  RoundTrip(kUnique, kNoLimit, 400 * kKiB);
}

TEST_P(EncoderTest, FilesAreNearlyFullAndNeverPassTheCeiling) {
  static const Sample kNarrow({{Type::kInt64}, {Type::kBytes}}, 8000, {{kAll}, {50, 9, 9}});
  for (const auto& [sample, limit] : {std::pair(&AllTypes(), 64 * kKiB), {&kNarrow, 16 * kKiB}}) {
    const std::vector<File> files = RoundTrip(*sample, limit);
    EXPECT_GT(files.size(), 1U);
    for (const File& file : files) {
      EXPECT_LE(std::ssize(file.bytes), limit);
      EXPECT_GE(file.bytes.size(), &file == &files.back() ? 0 : GetParam().least_fill * limit);
    }
  }
}

TEST_P(EncoderTest, OnlyASingleRowPassesATinyCeiling) {
  const Sample sample({{Type::kText}, {Type::kDecimal, 38, 0}}, 100, {{kAll}, {97, 1, 3}});
  for (const int64_t limit : {1, 150, 700, 1500, 3000}) {
    const std::vector<File> files = RoundTrip(sample, limit);
    for (size_t i = 0; i < files.size(); ++i) {
      ASSERT_TRUE(std::ssize(files[i].bytes) <= limit || rows_in_file_[i] == 1) << limit;
    }
  }
}

TEST_P(EncoderTest, LanesInSeveralThreadsMakeOneFile) {
  constexpr size_t kLanes = 3;
  const Sample& sample = AllTypes();
  spec_.columns = sample.columns;
  spec_.options.max_file_size = kNoLimit;
  File file;
  const auto encoder = OpenEncoder(spec_, file);
  std::vector<std::jthread> threads(kLanes);
  for (size_t first = 0; first < kLanes; ++first) {
    threads[first] = std::jthread([&, first] {
      const auto lane = encoder->OpenLane(64 * kKiB);
      for (size_t i = first; i < sample.batches.size(); i += kLanes) {
        const Batch& batch = sample.batches[i];
        EXPECT_EQ(lane->Write(batch, 0, batch.rows), batch.rows);
        if (i % 2 == 0) lane->Flush();
      }
      lane->Flush();
    });
  }
  threads.clear();
  encoder->Finish();
  EXPECT_EQ(Difference(Sorted(GetParam().read(file.bytes, spec_)), Sorted(sample.rows)), "");
}

TEST_P(EncoderTest, AFileWithNoRowsIsValid) {
  spec_.columns = AllTypes().columns;
  File file;
  OpenEncoder(spec_, file)->Finish();
  EXPECT_EQ(GetParam().read(file.bytes, spec_), Rows{});
}

}  // namespace
}  // namespace spile
