#include "testing/faulty_store.h"

#include "base/error.h"

namespace spile {
namespace {

// One store call: the constructor fails ahead of its effect, and Return behind it.
class Call {
 public:
  Call(Faults& faults, const std::string& name) : faults_(faults) {
    const int number = faults.calls++;
    if (faults.before) faults.before(number, name);
    if (faults.crashed) Fail();
    chosen_ = number == faults.at;
    if (!chosen_) return;
    faults.failed_call = name;
    if (faults.mode == Faults::kFailBefore || faults.mode == Faults::kCrashBefore) Fail();
  }

  bool stops_halfway() const { return chosen_ && faults_.mode == Faults::kCrashInside; }

  template <typename T = bool>
  T Return(T result = {}) const {
    if (chosen_) Fail();
    return result;
  }

 private:
  [[noreturn]] void Fail() const {
    if (faults_.mode >= Faults::kCrashBefore) faults_.crashed = true;
    throw Error::Temporary("the store did not answer");
  }

  Faults& faults_;
  bool chosen_ = false;
};

class FaultyUpload final : public Upload {
 public:
  FaultyUpload(Faults& faults, std::string key, std::unique_ptr<Upload> real)
      : faults_(faults), key_(std::move(key)), real_(std::move(real)) {}
  ~FaultyUpload() override {
    if (faults_.crashed && !finished_) real_->Finish();
  }

  void Write(std::string_view bytes) override {
    const Call call(faults_, "Write " + key_);
    real_->Write(call.stops_halfway() ? bytes.substr(0, bytes.size() / 2) : bytes);
    call.Return();
  }
  void Finish() override {
    const Call call(faults_, "Finish " + key_);
    real_->Finish();
    finished_ = true;
    call.Return();
  }

 private:
  Faults& faults_;
  const std::string key_;
  const std::unique_ptr<Upload> real_;
  bool finished_ = false;
};

class FaultyStore final : public Store {
 public:
  FaultyStore(Faults& faults, std::unique_ptr<Store> real)
      : faults_(faults), real_(std::move(real)) {}

  std::string Location() const override { return real_->Location(); }

  // In `Call(..).Return(effect)`, the language evaluates the left side first.
  std::optional<std::string> Get(const std::string& key) override {
    return Call(faults_, "Get " + key).Return(real_->Get(key));
  }
  bool Read(const std::string& key, Sink& sink) override {
    return Call(faults_, "Read " + key).Return(real_->Read(key, sink));
  }
  std::optional<int64_t> Size(const std::string& key) override {
    return Call(faults_, "Size " + key).Return(real_->Size(key));
  }
  std::vector<std::string> List(const std::string& folder) override {
    return Call(faults_, "List " + folder).Return(real_->List(folder));
  }
  void Put(const std::string& key, std::string_view bytes) override {
    Do("Put " + key, [&] { real_->Put(key, bytes); });
  }
  bool PutIfAbsent(const std::string& key, std::string_view bytes) override {
    return Call(faults_, "PutIfAbsent " + key).Return(real_->PutIfAbsent(key, bytes));
  }
  std::unique_ptr<Upload> Create(const std::string& key) override {
    return Call(faults_, "Create " + key)
        .Return(std::make_unique<FaultyUpload>(faults_, key, real_->Create(key)));
  }
  Moved Move(const std::string& from, const std::string& to) override {
    const Call call(faults_, "Move " + to);
    if (!call.stops_halfway()) return call.Return(real_->Move(from, to));
    if (const auto bytes = real_->Get(from)) real_->PutIfAbsent(to, *bytes);
    return call.Return(Moved::kYes);
  }
  void Delete(const std::string& key) override {
    Do("Delete " + key, [&] { real_->Delete(key); });
  }
  void MakeFolder(const std::string& folder) override {
    Do("MakeFolder " + folder, [&] { real_->MakeFolder(folder); });
  }
  std::unique_ptr<Lease> TryLease() override {
    return Call(faults_, "TryLease")
        .Return(faults_.ignore_lease ? std::make_unique<Lease>() : real_->TryLease());
  }
  void CheckWritable() override {
    Do("CheckWritable", [&] { real_->CheckWritable(); });
  }

 private:
  void Do(const std::string& name, const std::function<void()>& effect) {
    const Call call(faults_, name);
    effect();
    call.Return();
  }

  Faults& faults_;
  const std::unique_ptr<Store> real_;
};

}  // namespace

StoreOpener FaultyStores(Faults& faults) {
  return [&faults](const StoreAddress& address) {
    return std::make_unique<FaultyStore>(faults, OpenStore(address));
  };
}

}  // namespace spile
