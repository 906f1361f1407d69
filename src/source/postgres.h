#pragma once

#include "source/source.h"

namespace spile {

std::unique_ptr<Source> OpenPostgresSource(const Endpoint& endpoint);

}  // namespace spile
