#pragma once

#include <functional>
#include <string>

#include "base/json.h"
#include "model/request.h"
#include "store/store.h"

namespace spile {

// Of everything that spile keeps in a container. A later release reads every earlier one.
inline constexpr int kFormatVersion = 1;

// The text of a JSON object, with the format version in front.
std::string Versioned(const Json& object);

// Hands the object stored under `key` to `use`; false if there is none. Refuses a newer format, and
// reports as damage whatever `use` throws.
bool ReadVersioned(Store& store, const std::string& key,
                   const std::function<void(const Json&)>& use);

// Streams `file` to `sink`. False if it is missing, or turns out to have another checksum.
bool ReadChecked(Store& store, const DataFile& file, Sink& sink);

}  // namespace spile
