#include "server/store/postgres.h"

#include <endian.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "postgresql/libpq-fe.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr int kBinary = 1;

// These are the SQLSTATE codes of the two timeouts.
constexpr absl::string_view kLockNotAvailable = "55P03";
constexpr absl::string_view kQueryCanceled = "57014";

// The empty string leaves the choice to libpq.
constexpr std::array<absl::string_view, 7> kSslModes = {
    "", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"};

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

class ResultRow final : public sql::Row {
 public:
  ResultRow(const PGresult& result, int row) : result_(result), row_(row) {}

  int64_t Integer(int column) const override {
    uint64_t big_endian = 0;
    Bytes(column).copy(reinterpret_cast<char*>(&big_endian),
                       sizeof(big_endian));
    return static_cast<int64_t>(be64toh(big_endian));
  }

  absl::string_view Bytes(int column) const override {
    return {PQgetvalue(&result_, row_, column),
            static_cast<size_t>(PQgetlength(&result_, row_, column))};
  }

 private:
  const PGresult& result_;
  const int row_;
};

std::string OnOneLine(absl::string_view message) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return absl::StrJoin(words, " ");
}

absl::Status ToStatus(const PGresult& error) {
  const auto field = [&](int code) {
    return absl::NullSafeStringView(PQresultErrorField(&error, code));
  };
  // Only the primary message is shown, because the details may quote a row.
  const std::string message = OnOneLine(field(PG_DIAG_MESSAGE_PRIMARY).empty()
                                            ? PQresultErrorMessage(&error)
                                            : field(PG_DIAG_MESSAGE_PRIMARY));
  // A FATAL error, or one of libpq's own, may come after the commit.
  if (field(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR") {
    return absl::UnknownError(message);
  }
  const absl::string_view state = field(PG_DIAG_SQLSTATE);
  return state == kLockNotAvailable || state == kQueryCanceled
             ? absl::DeadlineExceededError(message)
             : absl::FailedPreconditionError(message);
}

// A URL has one port for each of its hosts, and an empty one is the default.
bool ArePorts(const std::string& list) {
  for (const absl::string_view text :
       absl::StrSplit(list, ',', absl::SkipEmpty())) {
    int port = 0;
    if (!absl::SimpleAtoi(text, &port) || port < 1 || port > 65535)
      return false;
  }
  return true;
}

// Replaces the question marks with PostgreSQL's $1, $2 and so on.
std::string NumberParameters(const std::string& text) {
  std::string numbered;
  for (int count = 0; const char c : text) {
    numbered += c == '?' ? absl::StrCat("$", ++count) : std::string(1, c);
  }
  return numbered;
}

}  // namespace

absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), /*errmsg=*/nullptr), PQconninfoFree);
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* option = options.get();
       option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) parts[option->keyword] = option->val;
  }
  // If a password has an unescaped '@' or '/', libpq takes pieces of it for the
  // host, the port or the database, and its errors would quote them.
  const bool has_stray_password =
      (parts["host"] + parts["port"] + parts["dbname"]).find('@') !=
      std::string::npos;
  if (options == nullptr || has_stray_password ||
      !(url.starts_with("postgresql://") || url.starts_with("postgres://"))) {
    return absl::InvalidArgumentError(
        "it is not a URL such as postgresql://USER@HOST:PORT/DATABASE, with "
        "special characters written as %XX and only options that libpq knows");
  }
  // libpq checks these only when it connects, where a typing error would look
  // like an outage.
  if (!ArePorts(parts["port"])) {
    return absl::InvalidArgumentError(
        "its port is not a number from 1 to 65535");
  }
  if (std::ranges::count(kSslModes, parts["sslmode"]) == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "its sslmode is not one of ",
        absl::StrJoin(kSslModes.begin() + 1, kSslModes.end(), ", ")));
  }
  return absl::StrCat("postgresql://", parts["user"],
                      parts["user"].empty() ? "" : "@", parts["host"],
                      parts["port"].empty() ? "" : ":", parts["port"], "/",
                      parts["dbname"]);
}

absl::StatusOr<std::unique_ptr<Postgres>> Postgres::Open(
    const std::string& url) {
  // The TCP settings close a connection whose host has vanished, which would
  // otherwise keep its place in the pool for hours. The URL comes last, so that
  // it can override them.
  const auto keywords = std::to_array<const char*>(
      {"connect_timeout", "keepalives_idle", "keepalives_interval",
       "tcp_user_timeout", "fallback_application_name", "dbname", nullptr});
  const auto values = std::to_array<const char*>(
      {"3", "5", "5", "10000", "canond", url.c_str(), nullptr});
  auto database = absl::WrapUnique(new Postgres(
      PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1)));
  if (PQstatus(database->connection_) != CONNECTION_OK ||
      PQsetnonblocking(database->connection_, 1) != 0 ||
      PQenterPipelineMode(database->connection_) != 1) {
    return absl::UnavailableError(database->LastError().message());
  }
  // By default libpq prints notices to stderr, where they would garble the log.
  PQsetNoticeProcessor(
      database->connection_, [](void*, const char*) {}, nullptr);
  return database;
}

Postgres::~Postgres() { PQfinish(connection_); }

absl::Status Postgres::ConfigureSession() {
  // The lock timeout is the shorter one, so that the error names the cause. The
  // settings after the two timeouts make the backend exit once we have
  // disconnected, stalled in a transaction, or dropped off the network.
  // The first of those exists only from PostgreSQL 14 on.
  return Run(
      {"SELECT set_config('lock_timeout', '2s', false), "
       "set_config('statement_timeout', CAST(? AS text), false), "
       "(SELECT set_config(name, '1s', false) FROM pg_settings "
       "WHERE name = 'client_connection_check_interval'), "
       "set_config('idle_in_transaction_session_timeout', '10s', false), "
       "set_config('tcp_keepalives_idle', '5s', false), "
       "set_config('tcp_keepalives_interval', '5s', false), "
       "set_config('tcp_user_timeout', '10s', false)",
       {absl::ToInt64Milliseconds(PostgresTimeouts().statement)}});
}

bool Postgres::IsBroken() const {
  // All that a server sends on an idle connection is the error that ends it.
  pollfd socket = {.fd = PQsocket(connection_), .events = POLLIN, .revents = 0};
  return poll(&socket, 1, /*timeout=*/0) != 0;
}

bool Postgres::Disconnect() {
  // Closing only our direction lets us see the end of the other one, which a
  // backend keeps open until it exits. PQcancel is no alternative, since it
  // blocks for as long as the server is silent.
  const int socket = PQsocket(connection_);
  shutdown(socket, SHUT_WR);
  std::array<char, 16384> discarded = {};
  while (true) {
    const ssize_t size =
        recv(socket, discarded.data(), discarded.size(), MSG_DONTWAIT);
    if (size <= 0) return size == 0 || errno != EAGAIN;
  }
}

absl::Status Postgres::Run(const sql::Statement& statement,
                           const sql::OnRow& on_row,
                           const PostgresTimeouts& timeouts) {
  // A pipeline is one round trip and one transaction, so a timeout that is set
  // locally at its start applies to this statement alone.
  const bool sets_timeout = timeouts.statement != PostgresTimeouts().statement;
  if (sets_timeout) {
    CANON_RETURN_IF_ERROR(
        Send({"SELECT set_config('statement_timeout', CAST(? AS text), true)",
              {absl::ToInt64Milliseconds(timeouts.statement)}}));
  }
  CANON_RETURN_IF_ERROR(Send(statement));
  if (PQpipelineSync(connection_) != 1) return LastError();
  bool is_wanted = !sets_timeout;
  while (PQstatus(connection_) == CONNECTION_OK) {
    CANON_RETURN_IF_ERROR(AwaitResult(timeouts.silence));
    const Result result(PQgetResult(connection_), PQclear);
    if (result == nullptr) {  // This ends the results of one statement.
      is_wanted = true;
      continue;
    }
    const ExecStatusType type = PQresultStatus(result.get());
    // The commit happens at the pipeline's end, after the statement's results.
    if (type == PGRES_PIPELINE_SYNC) return absl::OkStatus();
    if (type == PGRES_FATAL_ERROR) return ToStatus(*result);
    if (!is_wanted || !on_row) continue;
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      on_row(ResultRow(*result, row));
    }
  }
  return LastError();
}

absl::Status Postgres::Send(const sql::Statement& statement) {
  const size_t count = statement.values.size();
  std::vector<uint64_t> integers(count);
  std::vector<Oid> types(count, kBytea);
  std::vector<const char*> data(count);
  std::vector<int> sizes(count);
  for (size_t i = 0; i < count; ++i) {
    const sql::Value& value = statement.values[i];
    absl::string_view bytes;
    if (const auto* integer = std::get_if<int64_t>(&value)) {
      types[i] = kBigint;
      integers[i] = htobe64(*integer);
      bytes = {reinterpret_cast<const char*>(&integers[i]), sizeof(uint64_t)};
    } else if (const auto* blob = std::get_if<sql::Blob>(&value)) {
      bytes = blob->bytes;
    } else {
      bytes = std::get<absl::string_view>(value);
    }
    // libpq would take a null pointer for SQL's NULL.
    data[i] = bytes.empty() ? "" : bytes.data();
    sizes[i] = static_cast<int>(bytes.size());
  }
  const std::vector<int> formats(count, kBinary);
  const int sent =
      PQsendQueryParams(connection_, NumberParameters(statement.text).c_str(),
                        static_cast<int>(count), types.data(), data.data(),
                        sizes.data(), formats.data(), /*resultFormat=*/kBinary);
  return sent == 1 ? absl::OkStatus() : LastError();
}

absl::Status Postgres::AwaitResult(absl::Duration timeout) {
  while (true) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return LastError();
    if (unsent == 0 && PQisBusy(connection_) == 0) return absl::OkStatus();
    pollfd socket = {
        .fd = PQsocket(connection_),
        .events = static_cast<int16_t>(unsent > 0 ? POLLIN | POLLOUT : POLLIN),
        .revents = 0};
    if (poll(&socket, 1,
             static_cast<int>(absl::ToInt64Milliseconds(timeout))) == 0) {
      return absl::UnknownError("no answer within " +
                                absl::FormatDuration(timeout));
    }
    if (PQconsumeInput(connection_) == 0) return LastError();
  }
}

absl::Status Postgres::LastError() const {
  return absl::UnknownError(OnOneLine(PQerrorMessage(connection_)));
}

}  // namespace canon
