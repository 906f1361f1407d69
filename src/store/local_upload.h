#pragma once

#include "store/store.h"

namespace spile {

// Writes a new file at `path`, whose folder exists. Finish syncs the file but not the folder.
std::unique_ptr<Upload> CreateLocalFile(const std::string& path);

}  // namespace spile
