#include "server/store/postgres.h"

#include <endian.h>
#include <poll.h>

#include <array>
#include <map>
#include <vector>

#include "absl/memory/memory.h"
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

std::string OnOneLine(const char* message) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return absl::StrJoin(words, " ");
}

// PostgreSQL numbers its parameters.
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
  // Where a password has an unescaped '@' or '/', its pieces pass for a host, a
  // port or a database, and errors would quote them.
  const bool has_stray_password =
      (parts["host"] + parts["port"] + parts["dbname"]).find('@') !=
      std::string::npos;
  if (options == nullptr || has_stray_password ||
      !(url.starts_with("postgresql://") || url.starts_with("postgres://"))) {
    return absl::InvalidArgumentError(
        "it is not a URL such as postgresql://USER@HOST:PORT/DATABASE, with "
        "special characters written as %XX and only options that libpq knows");
  }
  return absl::StrCat("postgresql://", parts["user"],
                      parts["user"].empty() ? "" : "@", parts["host"],
                      parts["port"].empty() ? "" : ":", parts["port"], "/",
                      parts["dbname"]);
}

absl::StatusOr<std::unique_ptr<Postgres>> Postgres::Open(
    const std::string& url) {
  // The URL comes last, and so may override the others.
  const std::array<const char*, 4> keywords = {
      "connect_timeout", "fallback_application_name", "dbname", nullptr};
  const std::array<const char*, 4> values = {"3", "canond", url.c_str(),
                                             nullptr};
  auto database = absl::WrapUnique(new Postgres(
      PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1)));
  if (PQstatus(database->connection_) != CONNECTION_OK ||
      PQsetnonblocking(database->connection_, 1) != 0) {
    return database->LastError();
  }
  // libpq would print notices into the log's stream.
  PQsetNoticeProcessor(
      database->connection_, [](void*, const char*) {}, nullptr);
  return database;
}

Postgres::~Postgres() { PQfinish(connection_); }

bool Postgres::IsClosed() const {
  // Between statements, all that a database says is goodbye.
  pollfd socket = {.fd = PQsocket(connection_), .events = POLLIN, .revents = 0};
  return poll(&socket, 1, /*timeout=*/0) != 0;
}

absl::Status Postgres::Run(const sql::Statement& statement,
                           absl::Duration patience, const sql::OnRow& on_row) {
  CANON_RETURN_IF_ERROR(Send(statement));
  while (true) {
    CANON_RETURN_IF_ERROR(AwaitResult(patience));
    const Result result(PQgetResult(connection_), PQclear);
    if (result == nullptr) return absl::OkStatus();
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      // The details may quote a row.
      const char* message =
          PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      return message != nullptr
                 ? absl::FailedPreconditionError(OnOneLine(message))
                 : LastError();
    }
    for (int row = 0; on_row && row < PQntuples(result.get()); ++row) {
      on_row(ResultRow(*result, row));
    }
  }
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
    data[i] = bytes.empty() ? "" : bytes.data();  // Null would be NULL.
    sizes[i] = static_cast<int>(bytes.size());
  }
  const std::vector<int> formats(count, kBinary);
  const int sent =
      PQsendQueryParams(connection_, NumberParameters(statement.text).c_str(),
                        static_cast<int>(count), types.data(), data.data(),
                        sizes.data(), formats.data(), /*resultFormat=*/kBinary);
  return sent == 1 ? absl::OkStatus() : LastError();
}

absl::Status Postgres::AwaitResult(absl::Duration patience) {
  while (true) {
    const int unsent = PQflush(connection_);
    if (unsent < 0) return LastError();
    if (unsent == 0 && PQisBusy(connection_) == 0) return absl::OkStatus();
    pollfd socket = {
        .fd = PQsocket(connection_),
        .events = static_cast<int16_t>(unsent > 0 ? POLLIN | POLLOUT : POLLIN),
        .revents = 0};
    if (poll(&socket, 1,
             static_cast<int>(absl::ToInt64Milliseconds(patience))) == 0) {
      return absl::DeadlineExceededError("no answer within " +
                                         absl::FormatDuration(patience));
    }
    if (PQconsumeInput(connection_) == 0) return LastError();
  }
}

absl::Status Postgres::LastError() const {
  return absl::UnavailableError(OnOneLine(PQerrorMessage(connection_)));
}

}  // namespace canon
