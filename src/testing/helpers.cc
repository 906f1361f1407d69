#include "testing/helpers.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "model/print.h"

namespace spile {

TemporaryFolder::TemporaryFolder()
    : path_(access("/dev/shm", W_OK) == 0 ? "/dev/shm" : std::filesystem::temp_directory_path()) {
  path_ += "/spile-test-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) throw Error::System("cannot create " + path_, errno);
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(path_); }

std::string Random::Text(size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[Below(alphabet.size())];
  return text;
}

Int128 Random::Digits(int precision) {
  const UInt128 limit = digits::kPowers[1 + Below(precision)];
  const UInt128 high = Bits();
  const auto magnitude = static_cast<Int128>(OneIn(8) ? limit - 1 : (high << 64 | Bits()) % limit);
  return OneIn(2) ? -magnitude : magnitude;
}

std::optional<Error::Kind> KindThrown(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind();
  }
  return std::nullopt;
}

Columns ColumnsOf(const std::vector<Type>& types) {
  Columns columns;
  for (const Type& type : types) {
    columns.push_back({.name = "c" + std::to_string(columns.size()), .native = type, .type = type});
  }
  return columns;
}

std::string ShowCell(const Vector& vector, int row) {
  return vector.IsNull(row) ? "NULL" : "[" + print::Cell(vector, row) + "]";
}

void AppendRows(const Batch& batch, Rows& rows) {
  for (int row = 0; row < batch.rows; ++row) {
    std::string& text = rows.emplace_back();
    for (const Vector& column : batch.columns) text += ShowCell(column, row);
  }
}

std::string Difference(const Rows& actual, const Rows& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return {};
  return std::to_string(actual.size()) + " rows for " + std::to_string(expected.size()) + "; row " +
         std::to_string(got - actual.begin()) + " is " +
         (got == actual.end() ? "missing" : got->substr(0, 999)) + " instead of " +
         (wanted == expected.end() ? "nothing" : wanted->substr(0, 999));
}

Rows Sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

}  // namespace spile
