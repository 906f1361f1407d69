#include "config/connections.h"

#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "config/settings.h"

namespace spile {
namespace {

using LateText = std::function<std::string()>;

std::string FromEnvironment(const Yaml& variable) {
  if (const char* value = std::getenv(variable.Text().c_str())) return value;
  throw variable.Mistake("the environment variable " + variable.Text() + " is not set");
}

std::string FromFile(const Yaml& path, const std::string& base) {
  std::string text;
  path.Parse([&](const std::string& name) { text = ReadUserFile(ResolvePath(name, base), kMiB); });
  // Editors add these; nobody means them as part of a secret.
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

// Text as it stands, `{env: NAME}` or `{file: PATH}`.
LateText ReadSecret(const Yaml& node, const std::string& base) {
  if (!node.IsMap()) return [text = node.Text()] { return text; };
  // A password in braces reads as a map, so no message here may quote a key.
  const auto entries = node.Entries();
  const std::string kind = entries.size() == 1 ? ToLower(entries[0].first.Text()) : "";
  if (kind != "env" && kind != "file") {
    throw node.Mistake("a secret is written as {env: NAME} or {file: PATH}");
  }
  const Yaml& place = entries[0].second;
  place.Text();
  if (kind == "env") return [place] { return FromEnvironment(place); };
  return [place, base] { return FromFile(place, base); };
}

bool HasScheme(const std::string& url) {
  const size_t colon = url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return colon != std::string::npos && colon > 0 &&
         (url.compare(colon, 3, "://") == 0 || url.starts_with("odbc:"));
}

}  // namespace

Secret ResolveUrl(const std::string& url, const std::string& base) {
  if (Trim(url).empty()) throw Error::Usage("a URL or path is empty");
  const std::string lower = ToLower(url);
  if (lower.starts_with("sqlite:")) {
    const size_t start = lower.starts_with("sqlite://") ? 9 : 7;
    if (url.size() == start) throw Error::Usage("there is no path after `sqlite:`");
    return Secret("sqlite:" + ResolvePath(url.substr(start), base));
  }
  if (lower.starts_with("file:///")) return Secret(ResolvePath(url.substr(7), base));
  if (HasScheme(lower)) {
    const size_t colon = url.find(':');
    return Secret(lower.substr(0, colon) + url.substr(colon));
  }
  if (url.find("://") != std::string::npos || url.starts_with("~/")) {
    throw Error::Usage("this is neither a URL nor a plain path",
                       "write the URL or the path in full");
  }
  return Secret(ResolvePath(url, base));
}

NamedConnection ReadConnection(const Yaml& name, const Yaml& node, const std::string& base) {
  Endpoint plain;
  LateText url;
  LateText password = [] { return std::string(); };
  node.Dispatch({
      {"url", [&](const Yaml& value) { url = ReadSecret(value, base); }},
      {"password", [&](const Yaml& value) { password = ReadSecret(value, base); }},
      {"schema", [&](const Yaml& value) { plain.schema = value.Text(); }},
      {"allow_row_security",
       [&](const Yaml& value) {
         value.Parse([&](const std::string& text) { plain.allow_row_security = ParseBool(text); });
       }},
  });
  if (!url) throw name.Mistake("the connection '" + name.Text() + "' has no url");
  return {name.Text(), [=] {
            Endpoint endpoint = plain;
            const std::string text = url();
            name.Parse([&](const std::string& /*name*/) { endpoint.url = ResolveUrl(text, base); });
            endpoint.password = Secret(password());
            return endpoint;
          }};
}

}  // namespace spile
