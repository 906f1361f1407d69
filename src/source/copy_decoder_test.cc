#include "source/copy_decoder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "testing/helpers.h"

namespace spile {
namespace {

// The bytes behind the text are delimiters, as those of an earlier, longer block can be.
Buffer Padded(std::string_view text) {
  Buffer buffer;
  std::fill_n(buffer.Room(text.size()), text.size() + Buffer::kPadding, '\t');
  buffer.Append(text);
  return buffer;
}

Rows Decode(const std::vector<Type>& types, std::string_view text) {
  const Columns columns = ColumnsOf(types);
  Batch batch(columns);
  CopyDecoder(columns).Decode(Padded(text), batch);
  // As the reader compares the rows with the server's count.
  if (batch.rows != std::ranges::count(text, '\n')) throw Error::Failed("rows were miscounted");
  Rows rows;
  AppendRows(batch, rows);
  for (const BadValue& bad : batch.bad_values) rows.at(bad.row) += " for " + bad.text;
  return rows;
}

TEST(Delimiters, EveryKernelFindsWhatAPlainLoopFinds) {
  Random random;
  for (int size = 0; size < 10'000; size += size < 200 ? 1 : 487) {
    for (const char* alphabet : {"\t\n", "\t\nab", "x", "\t\n\x89\x8a\b\vabcdefghijklmnopqrstu"}) {
      const std::string text = random.Text(size, alphabet);
      std::vector<uint32_t> expected = {0};
      for (int i = 0; i < size; ++i) {
        if (text[i] == '\t' || text[i] == '\n') expected.push_back(i + 1);
      }
      for (const FindDelimiters find : DelimiterFinders()) {
        Array<uint32_t> starts;
        starts.Push(0);
        find(Padded(text), starts);
        ASSERT_EQ(std::vector(starts.data(), starts.data() + starts.size()), expected) << size;
      }
    }
  }
}

TEST(CopyDecoder, DecodesWhatTheServerSends) {
  EXPECT_EQ(Decode({{Type::kBool}, {Type::kDecimal, 10, 2}, {Type::kBytes}, {Type::kTimestampTz}},
                   "t\t-0.05\t\\\\x00ff5c4e\t0044-03-15 12:00:00+00 BC\n"
                   "f\t12345678.90\t\\\\x\t2024-02-29 23:59:59.000001+00\n"
                   "\\N\t\\N\t\\N\t\\N\n"
                   "t\tNaN\t\\\\x0a\tinfinity\n"),
            (Rows{"[true][-0.05][00ff5c4e][-0043-03-15T12:00:00Z]",
                  "[false][12345678.90][][2024-02-29T23:59:59.000001Z]", "NULLNULLNULLNULL",
                  "[true]NULL[0a]NULL for NaN for infinity"}));
  EXPECT_EQ(Decode({{Type::kText}}, "\n\\N\n\\\\N\nNULL\n\\\\.\na\\\\\n\\b\\f\\n\\r\\t\\v\n"),
            (Rows{"[]", "NULL", "[\\N]", "[NULL]", "[\\.]", "[a\\]", "[\b\f\n\r\t\v]"}));
}

TEST(CopyDecoder, GivesBackAnyTextThatWasEscaped) {
  Random random;
  for (int round = 0; round < 200; ++round) {
    std::string text;
    Rows expected(round == 0 ? 4000 : 1 + random.Below(20));
    for (std::string& row : expected) {
      for (const char end : {'\t', '\n'}) {
        const bool null = random.OneIn(9);
        const std::string value = random.Text(random.Below(random.OneIn(2) ? 4 : 200), "\\N\t\nnt");
        row += null ? "NULL" : "[" + value + "]";
        for (const char c : null ? "" : value) {
          text += c == '\\' ? "\\\\" : c == '\t' ? "\\t" : c == '\n' ? "\\n" : std::string(1, c);
        }
        text.append(null ? "\\N" : "").push_back(end);
      }
    }
    ASSERT_EQ(Difference(Decode({{Type::kText}, {Type::kText}}, text), expected), "");
  }
}

TEST(CopyDecoder, RefusesDamagedInputExactlyWhenARowHasTheWrongShape) {
  Random random;
  const std::vector<Type> types = {
      {Type::kInt64}, {Type::kBytes}, {Type::kTimestamp}, {Type::kText}};
  for (int round = 0; round < 3000; ++round) {
    std::string text = "-12\t\\\\x00ff\t2024-01-01 10:00:00\ta\\nb\n\\N\t\\N\t\\N\t\\N\n";
    for (int i = 0; i < 2; ++i) {
      text.replace(random.Below(text.size() - 3), random.Below(3),
                   random.Text(random.Below(3), "\t\n\\N-9\xff"));
    }
    std::string shape = text;
    std::erase_if(shape, [](char c) { return c != '\t' && c != '\n'; });
    while (shape.starts_with("\t\t\t\n")) shape.erase(0, 4);
    ASSERT_EQ(KindThrown([&] { Decode(types, text); }).has_value(), !shape.empty()) << text;
  }
}

}  // namespace
}  // namespace spile
