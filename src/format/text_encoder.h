#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "format/encoder.h"

namespace spile {

// Turns rows into lines of a text format.
class LineFormatter {
 public:
  virtual ~LineFormatter() = default;

  // The text of the rows from `begin` up to `end`, each with its line end. It lasts until the next
  // call, and is padded as a Buffer is.
  virtual std::span<const std::string_view> Format(const Batch& batch, int begin, int end) = 0;
};

// A file that is `header` and then a line for each row, compressed whole as `options` say.
std::unique_ptr<Encoder> OpenTextEncoder(
    const FileOptions& options, Sink& sink, std::string_view header,
    std::function<std::unique_ptr<LineFormatter>()> make_formatter);

}  // namespace spile
