#pragma once

#include "source/source.h"

namespace spile {

std::unique_ptr<Source> OpenSqliteSource(const std::string& path);

}  // namespace spile
