#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace spile {

Error Error::System(const std::string& action, int code) {
  std::string hint;
  if (code == ENOSPC || code == EDQUOT) {
    hint = "free some space and run again";
  } else if (code == EACCES || code == EPERM || code == EROFS) {
    hint = "check this user's permissions on the path";
  }
  return Failed(action + ": " + std::generic_category().message(code), hint);
}

Error Error::Current() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Failed("out of memory", "lower --workers or --memory");
  } catch (const std::exception& other) {
    return Failed(other.what());
  }
}

Error Error::At(std::string_view place) const {
  return {kind_, std::string(place) + ": " + what(), hint_};
}

}  // namespace spile
