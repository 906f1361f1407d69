#include "db/postgres.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "base/units.h"
#include "db/postgres_url.h"

namespace spile {
namespace {

// The timeouts are off as they are for pg_dump: a snapshot idles while its files are written.
constexpr std::string_view kSettings =
    "set datestyle = 'ISO, YMD'; set intervalstyle = postgres; set timezone = 'UTC';"
    "set extra_float_digits = 3; set bytea_output = hex; set standard_conforming_strings = on;"
    "set quote_all_identifiers = off; set default_transaction_isolation = 'read committed';"
    "set statement_timeout = 0; set idle_in_transaction_session_timeout = 0;";

std::string OneLine(std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string& line : Split(Trim(message), '\n')) lines.emplace_back(Trim(line));
  return Join(lines, " ");
}

bool Mentions(const std::string& message, std::string_view words) {
  return message.find(words) != std::string::npos;
}

Error Lost(std::string_view reason) {
  return Error::Temporary("lost the connection: " + OneLine(reason),
                          "run again once the server is reachable");
}

// The classes are those of the manual's appendix "PostgreSQL Error Codes".
Error Classify(const PGresult* result) {
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (code == nullptr) return Lost(PQresultErrorMessage(result));
  const std::string_view state = code;
  const std::string message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  for (const std::string_view passing : {"08", "40", "53", "55P03", "57", "72"}) {
    if (state.starts_with(passing)) return Error::Temporary(message, "run again");
  }
  if (state != "42501") return Error::Failed(message);
  return Error::Failed(
      message, Mentions(message, "row-level")
                   ? "row security would hide rows without a word: read as a role with BYPASSRLS, "
                     "or accept that with `allow_row_security: true` on the connection"
                   : "this role needs USAGE on the schema and SELECT on the table");
}

class Parameters {
 public:
  // The texts must outlive this.
  void Add(const char* key, const char* value) {
    keys_.insert(keys_.end() - 1, key);
    values_.insert(values_.end() - 1, value);
  }
  PGconn* Connect() const { return PQconnectdbParams(keys_.data(), values_.data(), 1); }
  bool ServerAnswers() const { return PQpingParams(keys_.data(), values_.data(), 1) == PQPING_OK; }

 private:
  std::vector<const char*> keys_ = {nullptr};
  std::vector<const char*> values_ = {nullptr};
};

PGconn* Connect(const Endpoint& endpoint) {
  const PostgresUrl url = SplitPostgresUrl(endpoint.url);
  PQconninfoOption* parsed = PQconninfoParse(url.url.c_str(), nullptr);
  PQconninfoFree(parsed);
  if (parsed == nullptr) {
    // libpq's own message would quote a piece, which could be one of a password.
    throw Error::Usage("the PostgreSQL URL is malformed or has an unknown parameter",
                       "the form is postgresql://USER@HOST:PORT/DATABASE?sslmode=require");
  }
  // What comes before `dbname` gives way to the URL; what comes after overrides it, unless empty.
  Parameters parameters;
  parameters.Add("fallback_application_name", "spile");
  parameters.Add("keepalives_idle", "60");
  parameters.Add("keepalives_interval", "10");
  if (std::getenv("PGCONNECT_TIMEOUT") == nullptr) parameters.Add("connect_timeout", "10");
  parameters.Add("dbname", url.url.c_str());
  parameters.Add("client_encoding", "UTF8");
  parameters.Add("password",
                 (endpoint.password.empty() ? url.password : endpoint.password).Reveal().c_str());
  parameters.Add("sslpassword", url.key_password.Reveal().c_str());

  PGconn* connection = parameters.Connect();
  if (PQstatus(connection) == CONNECTION_OK) return connection;
  const std::string reason = OneLine(PQerrorMessage(connection));
  PQfinish(connection);
  // A failed login has no error code. If the server is up and has room, a retry will not help.
  const std::string message = "cannot connect to PostgreSQL: " + reason;
  const bool misconfigured = std::ranges::any_of(
      std::array{"invalid ", "certificate", "does not support SSL", "private key"},
      [&](const char* words) { return Mentions(reason, words); });
  if (Mentions(reason, "timeout expired") || Mentions(reason, "too many") ||
      Mentions(reason, "connection slots") || (!misconfigured && !parameters.ServerAnswers())) {
    throw Error::Temporary(message, "check the host and port, and run again");
  }
  throw Error::Failed(message, "check the user, password, database and TLS settings");
}

}  // namespace

PostgresConnection::PostgresConnection(const Endpoint& endpoint, const Cancel& cancel)
    : connection_(Connect(endpoint), PQfinish) {
  Watch(cancel);
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  // With row security off, a query that a policy would filter fails instead.
  Query(fmt::format("{} set row_security = {}; {}{}", kSettings,
                    endpoint.allow_row_security ? "on" : "off",
                    version() >= 110'000 ? "set jit = off;" : "",
                    version() >= 170'000 ? "set transaction_timeout = 0;" : ""));
}

int PostgresConnection::version() const { return PQserverVersion(connection_.get()); }

SqlRows PostgresConnection::Query(const std::string& sql, const std::vector<std::string>& values) {
  std::vector<const char*> pointers;
  pointers.reserve(values.size());
  for (const std::string& value : values) pointers.push_back(value.c_str());
  const int sent = values.empty()
                       ? PQsendQuery(connection_.get(), sql.c_str())
                       : PQsendQueryParams(connection_.get(), sql.c_str(), std::ssize(values),
                                           nullptr, pointers.data(), nullptr, nullptr, 0);
  if (sent == 0) ThrowLost();
  const Result result = Await();
  SqlRows rows;
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    std::vector<std::optional<std::string>> cells(PQnfields(result.get()));
    for (int i = 0; i < std::ssize(cells); ++i) {
      if (PQgetisnull(result.get(), row, i) == 0) cells[i] = PQgetvalue(result.get(), row, i);
    }
    rows.emplace_back(std::move(cells));
  }
  return rows;
}

bool PostgresConnection::Idle() {
  // An idle server has nothing to say, unless it is goodbye.
  pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
  return PQtransactionStatus(connection_.get()) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

void PostgresConnection::Abandon() noexcept {
  const PGTransactionStatusType status = PQtransactionStatus(connection_.get());
  if (status == PQTRANS_ACTIVE) {
    // Closing alone would not stop a server that is waiting for a lock or still computing.
    PGcancelConn* request = PQcancelCreate(connection_.get());
    PQcancelBlocking(request);
    PQcancelFinish(request);
  } else if (status == PQTRANS_INTRANS || status == PQTRANS_INERROR) {
    try {
      Query("rollback");
    } catch (const std::exception&) {
      return;  // The connection is then not idle, and is dropped.
    }
  }
}

void PostgresConnection::StartCopy(const std::string& sql) {
  Query(sql);
  copying_ = true;
  flowing_ = false;
}

bool PostgresConnection::ReadCopy(Buffer& out, size_t bytes) {
  // A piece is at most one row, so only one that fills its room can have stopped inside a row.
  for (bool maybe_inside_row = false; copying_ && (maybe_inside_row || out.size() < bytes);) {
    // Unlike PQgetCopyData, this copies straight to our buffer, with no allocation for each row.
    const int room = std::clamp<size_t>(out.size() / 4, 64 * kKiB, kGiB);
    char* at = out.Room(room);
    const int size = PQgetlineAsync(connection_.get(), at, room);
    if (size > 0) {
      out.EndAt(at + size);
      maybe_inside_row = size == room;
    } else if (size == 0) {
      if (flowing_) LetRowsGather();
      Receive();
    } else {
      copying_ = false;
      const Result result = Await();
      if (PQresultStatus(result.get()) != PGRES_COMMAND_OK) ThrowLost();
      copied_rows_ = ToInteger(PQcmdTuples(result.get())).value_or(-1);
    }
  }
  flowing_ = true;
  return !out.empty();
}

// The server sends 8 KB at a time. Waking up for each costs both sides more than the bytes do.
void PostgresConnection::LetRowsGather() const {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
  if (poll(&socket, 1, 0) == 0) std::this_thread::sleep_for(std::chrono::microseconds(500));
}

void PostgresConnection::Receive() {
  constexpr int kMillisecondsBetweenChecks = 100;
  pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
  if (socket.fd < 0) ThrowLost();
  cancel_->Check();
  // After a timeout too: TLS can hold bytes that the socket no longer shows.
  poll(&socket, 1, kMillisecondsBetweenChecks);
  if (PQconsumeInput(connection_.get()) == 0) ThrowLost();
}

PostgresConnection::Result PostgresConnection::Await() {
  Result last(nullptr, PQclear);
  while (true) {
    const bool failed = last && PQresultStatus(last.get()) == PGRES_FATAL_ERROR;
    // A fatal error is followed by the end of the connection, which must not hide it.
    const char* severity = PQresultErrorField(last.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
    if (failed && (severity == nullptr || std::string_view(severity) != "ERROR")) {
      throw Classify(last.get());
    }
    while (PQisBusy(connection_.get()) != 0) Receive();
    Result next(PQgetResult(connection_.get()), PQclear);
    if (!next && failed) throw Classify(last.get());
    if (!next) return last;
    if (PQresultStatus(next.get()) == PGRES_COPY_OUT) return next;
    if (!failed) last = std::move(next);
  }
}

void PostgresConnection::ThrowLost() const { throw Lost(PQerrorMessage(connection_.get())); }

}  // namespace spile
