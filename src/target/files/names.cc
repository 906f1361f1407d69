#include "target/files/names.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "model/request.h"

namespace spile {
namespace {

constexpr size_t kRequestDigits = 10;

// Escapes what a file system refuses, what Hadoop and Spark read as a pattern or a partition, and a
// first character that makes readers skip a file.
std::string PathSafe(const std::string& name) {
  constexpr std::string_view kUnsafe = "/\\%:*?\"<>|[]{}#=\x7F";
  std::string safe;
  for (const unsigned char c : name) {
    if (c < ' ' || kUnsafe.find(c) != std::string_view::npos ||
        (safe.empty() && (c == '.' || c == '_'))) {
      safe += fmt::format("%{:02X}", c);
    } else {
      safe += static_cast<char>(c);
    }
  }
  return safe;
}

std::optional<int64_t> LeadingRequest(std::string_view text) {
  if (text.size() <= kRequestDigits) return std::nullopt;
  return ToInteger(text.substr(0, kRequestDigits));
}

}  // namespace

Names::Names(const std::string& target_table) : name_(PathSafe(target_table)) {
  // File systems allow 255 bytes, and the numbers and endings need the rest.
  constexpr size_t kLongest = 220;
  if (name_.empty() || name_.size() > kLongest || !IsUtf8(name_)) {
    throw Error::Usage("no file can be named after " + Excerpt(target_table),
                       fmt::format("choose a target_table of 1 to {} bytes of UTF-8", kLongest));
  }
}

std::string Names::TableFile(int version) const {
  return fmt::format("{}_table_v{}.json", name_, version);
}

std::string Names::RequestFile(int64_t request) const {
  return fmt::format("{}_{}.json", name_, FormatRequestNumber(request));
}

std::string Names::DataFile(int64_t request, std::optional<int64_t> package,
                            const std::string& extension) const {
  return fmt::format("{}/{}_{}{}.{}", kDataFolder, name_, FormatRequestNumber(request),
                     package ? fmt::format("_{:05}", *package) : "", extension);
}

std::string Names::RejectFile(int64_t request, int64_t package) const {
  return fmt::format("rejects/{}_{}_{:05}.jsonl", name_, FormatRequestNumber(request), package);
}

bool Names::BelongsToARequest(const std::string& name) const {
  return name.starts_with(name_ + "_") && LeadingRequest(name.substr(name_.size() + 1));
}

std::string Names::JournalRecord(int64_t request) {
  return fmt::format("{}/journal/{}", kOwnFolder, FormatRequestNumber(request));
}

std::string Names::SchemaRecord(int version) {
  return fmt::format("{}/schemas/{}", kOwnFolder, version);
}

std::string Names::Staged(int64_t request, const std::string& attempt, int64_t part) {
  return fmt::format("{}/{}-{}-{}", kStagingFolder, FormatRequestNumber(request), attempt, part);
}

std::string Names::Memory(int64_t request, const std::string& attempt) {
  return fmt::format("{}/{}-{}", kMemoryFolder, FormatRequestNumber(request), attempt);
}

std::optional<int64_t> Names::RequestOfStaged(const std::string& name) {
  return LeadingRequest(name);
}

}  // namespace spile
