#include "db/dialect.h"

namespace spile {
namespace {

class Sqlite final : public Dialect {
 public:
  std::string Name() const override { return "sqlite"; }

  SourceTime AskTime(Connection& connection) const override {
    const SqlRow row = connection.Query(
        "select cast(unixepoch('subsec') * 1e6 as integer), "
        "unixepoch('now', 'localtime') - unixepoch('now')")[0];
    return {row.Integer(0), row.Integer(1) * kSecond};
  }

  // There is one writer at a time, so none can commit behind a later one.
  bool HasOpenWriter(Connection& /*connection*/, const std::string& /*table*/) const override {
    return false;
  }

  std::string IsNumber(const std::string& value) const override {
    return "typeof(" + value + ") in ('integer', 'real')";
  }
  std::string LiteralOf(const std::string& value) const override { return "quote(" + value + ")"; }
  std::string InUtc(const std::string& value) const override {
    return "strftime('%Y-%m-%d %H:%M:%f', " + value + ")";
  }
};

}  // namespace

const Dialect& SqliteDialect() {
  static const Sqlite kDialect;
  return kDialect;
}

}  // namespace spile
