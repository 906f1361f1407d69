#include "db/postgres_url.h"

#include <charconv>
#include <vector>

#include "base/text.h"

namespace spile {
namespace {

// A `%` that starts no escape stands for itself.
std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

bool StartsParameter(std::string_view text) {
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
  return end != std::string_view::npos && end >= 3 && text[end] == '=';
}

// `url` starts after the scheme.
size_t FindParameters(std::string_view url) {
  const size_t at = url.find('@');
  size_t mark = url.find('?', at < url.find('/') ? at : 0);
  while (mark != std::string_view::npos && !StartsParameter(url.substr(mark + 1))) {
    mark = url.find('?', mark + 1);
  }
  return mark;
}

}  // namespace

PostgresUrl SplitPostgresUrl(const Secret& url) {
  const std::string text = url.Reveal().substr(url.Reveal().find("://") + 3);
  const size_t mark = FindParameters(text);
  std::string place = text.substr(0, mark);

  PostgresUrl split{.url = "postgresql://"};
  if (const size_t at = place.rfind('@'); at != std::string::npos) {
    const size_t colon = std::min(place.find(':'), at);
    if (colon < at) split.password = Secret(Unescape(place.substr(colon + 1, at - colon - 1)));
    for (const char c : place.substr(0, colon)) split.url += c == '@' ? "%40" : std::string(1, c);
    place.erase(0, at);
  }
  split.url += place;
  if (mark == std::string::npos) return split;

  std::vector<std::string> parameters;
  for (const std::string& part : Split(text.substr(mark + 1), '&')) {
    if (parameters.empty() || StartsParameter(part)) {
      parameters.push_back(part);
    } else {
      parameters.back() += "&" + part;
    }
  }
  std::erase_if(parameters, [&](const std::string& parameter) {
    const size_t equals = parameter.find('=');
    const std::string key = parameter.substr(0, equals);
    if (key != "password" && key != "sslpassword") return false;
    (key == "password" ? split.password : split.key_password) =
        Secret(Unescape(parameter.substr(equals + 1)));
    return true;
  });
  if (!parameters.empty()) split.url += "?" + Join(parameters, "&");
  return split;
}

}  // namespace spile
