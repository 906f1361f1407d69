#include "target/files/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "target/files/container.h"
#include "target/files/load.h"
#include "target/files/publish.h"
#include "target/files/schemas.h"
#include "target/files/stored.h"

namespace spile {
namespace {

class FileTarget final : public Target {
 public:
  FileTarget(const FileTargetOptions& options, const Names& names, const StoreOpener& open_store,
             const Clock& clock)
      : options_(options),
        container_{.names = names,
                   .store = open_store({options.url, names.container(), Names::kOwnFolder}),
                   .clock = clock,
                   .spec = {.options = CompleteOptions(options.files)}},
        store_(*container_.store),
        journal_(store_),
        schemas_(store_, container_.names, options.extractor, options.target_table) {}

  std::string Location() const override { return store_.Location(); }

  bool IsActivated() override {
    Look();
    return container_.schema_version != 0;
  }

  void CheckWritable() override {
    Look();
    RefuseOrphans();
    store_.CheckWritable();
  }

  Holdings holdings() override {
    if (!lease_) Look();
    const LiveFiles live = container_.live();
    Progression progression = container_.progression();
    return {
        live.rows,
        live.schema_version == 0 ? std::nullopt : std::optional(schemas_.Get(live.schema_version)),
        std::move(progression.position), progression.last_extraction, progression.full_load_done};
  }

  void ReadMemory(Sink& sink) override {
    const DataFile memory = container_.progression().memory;
    if (memory.path.empty() || ReadChecked(store_, memory, sink)) return;
    if (journal_.Find(container_.next_request())) {
      throw Error::Temporary("another run has moved the position in " + Location(), "run again");
    }
    throw Error::Failed(Location() + "/" + memory.path + " is missing or damaged",
                        "restore it from a backup, or start again with `spile run --load init`");
  }

  std::vector<Request> History(int64_t most) override {
    Look();
    std::vector<Request> requests;
    const int64_t end = container_.next_request();
    for (int64_t number = std::max<int64_t>(1, end - most); number < end; ++number) {
      requests.push_back(journal_.Get(number).request);
    }
    return requests;
  }

  void Acquire() override {
    lease_ = store_.TryLease();
    if (!lease_) {
      throw Error::Temporary("another run holds the lease of " + Location(),
                             "run again once it has ended");
    }
    if (!Look()) {
      Publish(store_, *container_.last);
      log::Note(fmt::format("{}: finished publishing request {}", options_.extractor,
                            container_.last->request.number));
    }
    RefuseOrphans();
    Request unknown;
    unknown.extractor = options_.extractor;
    unknown.target_table = options_.target_table;
    unknown.container = Location();
    unknown.start = container_.clock.Now();
    CloseAbandonedRequest(container_, unknown);
  }

  int Define(const Definition& definition) override {
    store_.MakeFolder(Names::kDataFolder);
    container_.schema_version =
        schemas_.Define(container_.schema_version, definition, container_.spec.options);
    container_.spec.columns = definition.columns;
    return container_.schema_version;
  }

  std::unique_ptr<Load> Begin(Request& request) override {
    const int live_version = container_.live().schema_version;
    if (live_version != 0 && !request.truncate)
      schemas_.RequireSameFormat(live_version, container_.spec.options);
    return BeginFileLoad(container_, request);
  }

 private:
  // Reads the container's state. False if its last request is not yet published.
  bool Look() {
    Journal::End end = journal_.FindEnd();
    container_.last = std::move(end.last);
    container_.schema_version =
        schemas_.Latest(container_.last ? container_.last->request.schema_version : 0);
    return end.published;
  }

  // Numbering would start again beside the old files, and no truncate would ever remove them.
  void RefuseOrphans() {
    if (container_.last) return;
    for (const std::string folder : {"", Names::kDataFolder}) {
      for (const std::string& name : store_.List(folder)) {
        if (!container_.names.BelongsToARequest(name)) continue;
        // Another run can have made the first request meanwhile.
        if (journal_.Find(1)) return;
        throw Error::Failed(
            fmt::format("{} holds {}, but no journal that accounts for it", Location(), name),
            "restore the container's _spile folder, move the old files away, or choose another "
            "target_table");
      }
    }
  }

  const FileTargetOptions options_;
  Container container_;
  Store& store_;
  Journal journal_;
  Schemas schemas_;
  std::unique_ptr<Lease> lease_;
};

}  // namespace

std::unique_ptr<Target> OpenFileTarget(const FileTargetOptions& options,
                                       const StoreOpener& open_store, const Clock& clock) {
  return std::make_unique<FileTarget>(options, Names(options.target_table), open_store, clock);
}

}  // namespace spile
