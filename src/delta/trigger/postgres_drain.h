#pragma once

#include <string>

#include "delta/trigger/capture.h"

namespace spile {

// In these, `pending` is a query for whole rows of a shadow table.

// As Capture::PlanDrain.
Capture::Drain PlanPostgresDrain(Connection& connection, const Table& table, const Columns& columns,
                                 const std::string& pending);

// As Capture::Touches.
std::string PostgresTouches(const Table& table, const std::vector<std::string>& key,
                            const std::string& pending);

}  // namespace spile
