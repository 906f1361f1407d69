#pragma once

#include <string>

#include "base/secret.h"

namespace spile {

struct PostgresUrl {
  std::string url;  // Without the password, so fit to show and to store.
  Secret password;
  Secret key_password;  // Of the client's TLS key.
};

// Takes the passwords out of a `postgresql://` URL. People paste them unescaped, so the user's part
// ends at the last `@` before the parameters, where libpq would stop at the first.
PostgresUrl SplitPostgresUrl(const Secret& url);

}  // namespace spile
