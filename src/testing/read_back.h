#pragma once

#include <string>

#include "format/encoder.h"
#include "testing/helpers.h"

// Readers that share no code with the encoders. They throw for a file that is not as `spec` says.
namespace spile {

// Takes exactly one gzip member or Zstandard frame.
Rows ReadCsv(const std::string& file, const FileSpec& spec);
// Also throws for statistics that are not those of the values.
Rows ReadParquet(const std::string& file, const FileSpec& spec);

}  // namespace spile
