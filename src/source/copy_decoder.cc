#include "source/copy_decoder.h"

#include "base/error.h"
#include "model/parse.h"
#include "source/source.h"

namespace spile {
namespace {

// The fields of one column.
struct Fields {
  const char* text;
  const uint32_t* starts;
  size_t stride;
  int rows;

  std::string_view operator[](int row) const {
    const uint32_t* start = starts + row * stride;
    return {text + start[0], start[1] - start[0] - 1};
  }
};

// The text is padded, and a backslash of the value itself is always doubled.
bool IsNull(std::string_view field) {
  return Peek<uint16_t>(field.data()) == Peek<uint16_t>("\\N");
}

// COPY TO writes no other escapes than these and `\\`. `out` may be where `field` is, or before it.
char* Unescape(std::string_view field, char* out) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  while (true) {
    const size_t plain = std::min(field.find('\\'), field.size());
    std::memmove(out, field.data(), plain);
    out += plain;
    if (plain + 1 >= field.size()) return out;
    const size_t known = kLetters.find(field[plain + 1]);
    *out++ = known == std::string_view::npos ? field[plain + 1] : kMeanings[known];
    field.remove_prefix(plain + 2);
  }
}

[[gnu::noinline]] void ReportMisfit(std::string_view field, const Column& column, int index,
                                    int row, Batch& batch) {
  std::string text(field);
  text.resize(Unescape(text, text.data()) - text.data());
  batch.bad_values.push_back(Misfit(column, index, row, std::move(text)));
  batch.columns[index].SetNull(row);
}

template <typename Parser>
void DecodeFixed(Fields fields, Parser parser, const Column& column, int index, Batch& batch) {
  Vector& vector = batch.columns[index];
  auto* values = vector.values<typename Parser::Value>();
  for (int row = 0; row < fields.rows; ++row) {
    const std::string_view field = fields[row];
    if (IsNull(field)) {
      vector.MarkNull(row);
      values[row] = 0;
    } else if (!parser(field.data(), field.size(), values[row])) [[unlikely]] {
      ReportMisfit(field, column, index, row, batch);
    }
  }
}

// Copies the fields as they are, and returns their bytes. `most` is no less than those.
std::string_view Gather(Fields fields, size_t most, Vector& vector) {
  char* const data = vector.data().Room(most);
  int32_t* offsets = vector.offsets();
  size_t size = 0;
  for (int row = 0; row < fields.rows; ++row) {
    const std::string_view field = fields[row];
    CopyPadded(data + size, field.data(), field.size());
    size += field.size();
    offsets[row + 1] = static_cast<int32_t>(size);
  }
  return {data, size};
}

// Rewrites gathered fields in place: each through `decode(field, out)`, which returns its end.
template <typename Decode>
void Rewrite(int rows, Vector& vector, Decode decode) {
  char* const data = vector.data().data();
  int32_t* offsets = vector.offsets();
  char* out = data;
  int32_t start = 0;
  for (int row = 0; row < rows; ++row) {
    const std::string_view field(data + start, data + offsets[row + 1]);
    start = offsets[row + 1];
    if (field.size() == 2 && IsNull(field)) {
      vector.MarkNull(row);
    } else {
      out = decode(field, out);
    }
    offsets[row + 1] = static_cast<int32_t>(out - data);
  }
}

char* DecodeHex(std::string_view field, char* out) {
  const auto nibble = [](char digit) { return (digit & 15) + 9 * (digit >> 6); };
  for (size_t i = std::string_view(R"(\\x)").size(); i + 1 < field.size(); i += 2) {
    *out++ = static_cast<char>(nibble(field[i]) << 4 | nibble(field[i + 1]));
  }
  return out;
}

void DecodeBytes(Fields fields, size_t text_size, const Column& column, Vector& vector) {
  // Room that is never touched costs nothing, but that of a huge row is better measured.
  size_t most = text_size;
  if (most > 256 * kKiB) {
    most = 0;
    for (int row = 0; row < fields.rows; ++row) most += fields[row].size();
  }
  const std::string_view gathered = Gather(fields, most, vector);
  if (column.native.kind == Type::kBytes && column.type.kind == Type::kBytes) {
    Rewrite(fields.rows, vector, DecodeHex);
  } else if (gathered.find('\\') != std::string_view::npos) {
    Rewrite(fields.rows, vector, Unescape);
  }
  vector.data().Resize(vector.offsets()[fields.rows]);
}

}  // namespace

CopyDecoder::CopyDecoder(const Columns& columns)
    : columns_(columns), find_delimiters_(DelimiterFinders().front()) {}

void CopyDecoder::Decode(const Buffer& text, Batch& batch) {
  starts_.Clear();
  starts_.Push(0);
  find_delimiters_(text, starts_);
  const size_t stride = columns_.size();
  const int rows = static_cast<int>((starts_.size() - 1) / stride);
  bool well_formed = starts_[rows * stride] == text.size();
  for (int row = 1; row <= rows; ++row) well_formed &= text[starts_[row * stride] - 1] == '\n';
  if (!well_formed) throw Error::Failed("the server sent a row with the wrong number of columns");

  batch.Reset(rows);
  batch.rows = rows;
  for (int i = 0; i < std::ssize(columns_); ++i) {
    const Column& column = columns_[i];
    const Fields fields{text.data(), starts_.data() + i, stride, rows};
    if (column.type.width() == 0) {
      DecodeBytes(fields, text.size(), column, batch.columns[i]);
    } else {
      parse::WithParser(column,
                        [&](auto parser) { DecodeFixed(fields, parser, column, i, batch); });
    }
  }
}

}  // namespace spile
