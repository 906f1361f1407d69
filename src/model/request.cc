#include "model/request.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "model/parse.h"
#include "model/print.h"

namespace spile {
namespace {

Json FilesToJson(const std::vector<DataFile>& files) {
  Json list = Json::array();
  for (const DataFile& file : files) {
    list.push_back({{"Path", file.path},
                    {"Rows", file.rows},
                    {"Bytes", file.bytes},
                    {"Crc32", fmt::format("{:08x}", file.crc32)}});
  }
  return list;
}

std::vector<DataFile> FilesFromJson(const Json& list) {
  std::vector<DataFile> files;
  for (const Json& file : list) {
    files.push_back({.path = file.at("Path"),
                     .rows = file.at("Rows"),
                     .bytes = file.at("Bytes"),
                     .crc32 = static_cast<uint32_t>(
                         std::stoul(file.at("Crc32").get<std::string>(), nullptr, 16))});
  }
  return files;
}

template <typename Enum>
std::string Letter(Enum value) {
  return {static_cast<char>(value)};
}

template <typename Enum>
Enum FromLetter(const std::string& letter, std::string_view allowed) {
  if (letter.size() != 1 || allowed.find(letter) == std::string_view::npos) {
    throw Error::Failed(Excerpt(letter) + " is not one of the letters " + std::string(allowed));
  }
  return static_cast<Enum>(letter[0]);
}

Instant TimeFromJson(const std::string& text) { return parse::AnyTimestamp(text, true).value(); }

}  // namespace

int64_t Request::Bytes() const {
  int64_t bytes = 0;
  for (const DataFile& file : files) bytes += file.bytes;
  return bytes;
}

std::string FormatRequestNumber(int64_t number) { return fmt::format("{:010}", number); }

Json ToJson(const Request& request) {
  return {{"Request", FormatRequestNumber(request.number)},
          {"Status", Letter(request.status)},
          {"GlueTable", request.target_table},
          {"ContainerPath", request.container},
          {"Extractor", request.extractor},
          {"UserName", request.user},
          {"JobName", request.job_name},
          {"JobCount", request.job_id},
          {"StartTime", print::Utc(request.start)},
          {"FinishTime", print::Utc(request.finish)},
          {"LinesRead", request.lines_read},
          {"LinesTransferred", request.lines_transferred},
          {"LinesRejected", request.lines_rejected},
          {"DeltaType", request.delta_type},
          {"LoadType", Letter(request.load_type)},
          {"Truncate", request.truncate},
          {"SchemaVersion", request.schema_version},
          {"Position", request.position ? Json(*request.position) : Json()},
          {"ChangedValues", request.changed_values},
          {"Files", FilesToJson(request.files)},
          {"RejectFiles", FilesToJson(request.reject_files)},
          {"SupersededFiles", FilesToJson(request.superseded)},
          {"Error", request.error.empty() ? Json() : Json(request.error)},
          {"Hint", request.hint.empty() ? Json() : Json(request.hint)}};
}

Request RequestFromJson(const Json& json) {
  const auto optional_text = [&](const char* key) {
    return json.at(key).is_null() ? std::string() : json.at(key).get<std::string>();
  };
  Request request;
  request.number = ToInteger(json.at("Request").get<std::string>()).value();
  request.status = FromLetter<Request::Status>(json.at("Status"), "SEF");
  request.target_table = json.at("GlueTable");
  request.container = json.at("ContainerPath");
  request.extractor = json.at("Extractor");
  request.user = json.at("UserName");
  request.job_name = json.at("JobName");
  request.job_id = json.at("JobCount");
  request.start = TimeFromJson(json.at("StartTime"));
  request.finish = TimeFromJson(json.at("FinishTime"));
  request.lines_read = json.at("LinesRead");
  request.lines_transferred = json.at("LinesTransferred");
  request.lines_rejected = json.at("LinesRejected");
  request.delta_type = json.at("DeltaType");
  request.load_type = FromLetter<Request::LoadType>(json.at("LoadType"), "ILDF");
  request.truncate = json.at("Truncate");
  request.schema_version = json.at("SchemaVersion");
  if (!json.at("Position").is_null()) request.position = json.at("Position").get<std::string>();
  request.changed_values = json.at("ChangedValues").get<ChangeCounts>();
  request.files = FilesFromJson(json.at("Files"));
  request.reject_files = FilesFromJson(json.at("RejectFiles"));
  request.superseded = FilesFromJson(json.at("SupersededFiles"));
  request.error = optional_text("Error");
  request.hint = optional_text("Hint");
  return request;
}

}  // namespace spile
