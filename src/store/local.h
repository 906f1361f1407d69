#pragma once

#include "store/store.h"

namespace spile {

// A folder on a mounted file system.
std::unique_ptr<Store> OpenLocalStore(const StoreAddress& address);

}  // namespace spile
