#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/clock.h"
#include "model/file_options.h"
#include "store/store.h"
#include "target/target.h"

namespace spile {

using StoreOpener = std::function<std::unique_ptr<Store>(const StoreAddress&)>;

struct FileTargetOptions {
  std::string url;
  std::string extractor;
  std::string target_table;
  FileOptions files;
};

// A container of files on a store. Touches nothing yet; throws a usage error for bad options.
std::unique_ptr<Target> OpenFileTarget(const FileTargetOptions& options,
                                       const StoreOpener& open_store, const Clock& clock);

}  // namespace spile
