#pragma once

#include <memory>
#include <string>

#include "base/buffer.h"
#include "db/connection.h"
#include "model/endpoint.h"

struct pg_conn;
struct pg_result;

namespace spile {

// A session whose settings fix the text of every value, whatever the server's or role's defaults.
class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Endpoint& endpoint, const Cancel& cancel);

  SqlRows Query(const std::string& sql, const std::vector<std::string>& values = {}) override;
  bool Idle() override;
  // Ends the statement and the transaction under way, if any. Never throws.
  void Abandon() noexcept;

  // As in `server_version_num`.
  int version() const;

  // Starts `COPY ... TO STDOUT`.
  void StartCopy(const std::string& sql);
  // Appends whole rows until `out` has about `bytes`. False once there are no more.
  bool ReadCopy(Buffer& out, size_t bytes);
  // How many rows the server says that the finished COPY had.
  int64_t copied_rows() const { return copied_rows_; }

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  void LetRowsGather() const;
  void Receive();
  // The last result of what was sent, or the start of a COPY. Throws the first error.
  Result Await();
  [[noreturn]] void ThrowLost() const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  bool copying_ = false;
  bool flowing_ = false;  // Whether the COPY has gone on past its first block.
  int64_t copied_rows_ = 0;
};

}  // namespace spile
