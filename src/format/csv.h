#pragma once

#include "format/encoder.h"

namespace spile {

// RFC 4180 in UTF-8 with LF line ends. NULL is an empty field, and the empty string is `""`.
std::unique_ptr<Encoder> OpenCsvEncoder(const FileSpec& spec, Sink& sink);

}  // namespace spile
