#include "store/store.h"

#include "base/error.h"
#include "store/local.h"

namespace spile {

std::unique_ptr<Store> OpenStore(const StoreAddress& address) {
  if (address.url.starts_with('/')) return OpenLocalStore(address);
  throw Error::Usage(
      "a '" + address.url.substr(0, address.url.find(':')) + ":' URL cannot be a target",
      "a target is the path of a folder");
}

}  // namespace spile
