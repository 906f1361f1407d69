#pragma once

#include "format/encoder.h"

namespace spile {

// Data pages of version 1 in the plain and dictionary encodings, which every reader knows.
std::unique_ptr<Encoder> OpenParquetEncoder(const FileSpec& spec, Sink& sink);

}  // namespace spile
