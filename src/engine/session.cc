#include "engine/session.h"

namespace spile {

Source& Session::SourceOf(const NamedConnection& connection) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Source>& source = sources_[connection.name];
  if (!source) source = OpenSource(connection.resolve());
  return *source;
}

std::unique_ptr<Target> Session::OpenTarget(const Extractor& extractor) const {
  return OpenFileTarget({.url = extractor.target.resolve().url.Reveal(),
                         .extractor = extractor.name,
                         .target_table = extractor.target_table,
                         .files = extractor.files},
                        open_store_, clock_);
}

}  // namespace spile
