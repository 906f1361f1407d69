#pragma once

#include <string>

#include "base/secret.h"

namespace spile {

// A connection as the user describes it: a source or a target.
struct Endpoint {
  Secret url;  // A folder is its absolute path; so is the file after `sqlite:`.
  Secret password;
  std::string schema;  // For tables named without one.
  bool allow_row_security = false;
};

}  // namespace spile
