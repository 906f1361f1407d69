#pragma once

#include <optional>
#include <string>

#include "model/definition.h"
#include "model/file_options.h"
#include "store/store.h"
#include "target/files/names.h"

namespace spile {

// The schema versions of a container. Each is kept in `_spile`, and copied to a table file that
// consumers are free to move.
class Schemas {
 public:
  // The first two must outlive this.
  Schemas(Store& store, const Names& names, std::string extractor, std::string target_table)
      : store_(store),
        names_(names),
        extractor_(std::move(extractor)),
        target_table_(std::move(target_table)) {}

  // 0 if there is none. `known` is a version that exists, or 0. Throws a usage error if the
  // container belongs to another extractor.
  int Latest(int known);
  Definition Get(int version);

  // Throws a usage error if such files would not read as one table with those of `version`.
  void RequireSameFormat(int version, const FileOptions& files);

  // The version that describes these: `latest`, or else the next, which it stores.
  int Define(int latest, const Definition& definition, const FileOptions& files);

 private:
  Store& store_;
  const Names& names_;
  const std::string extractor_;
  const std::string target_table_;
};

}  // namespace spile
