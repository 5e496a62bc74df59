#include "client/user_server.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/transport/address.h"
#include "proto/transport/refusals.h"
#include "proto/transport/user_dirs.h"
#include "proto/transport/version.h"
#include "support/descriptor.h"
#include "support/duration.h"
#include "support/environment.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

namespace fs = std::filesystem;

constexpr char kDefaultIdleTimeout[] = "15m";
constexpr absl::Duration kStartTimeout = absl::Seconds(60);

struct Paths {
  static absl::StatusOr<Paths> Of(const fs::path& canond) {
    CANON_ASSIGN_OR_RETURN(const fs::path dir, UserRuntimeDir(canond));
    const std::string socket = dir / kSocketName;
    return Paths{.socket = socket,
                 .address = "unix:" + socket,
                 .lock = dir / "start.lock",
                 .log = dir / "canond.log"};
  }

  std::string socket;
  std::string address;
  std::string lock;
  std::string log;
};

// Returns the error that the server wrote to `log` after the offset `start`,
// where the lines of earlier servers end. If it wrote none, as when the dynamic
// loader fails, this returns the last lines that are there.
std::string ReadServerError(const Descriptor& log, off_t start) {
  constexpr off_t kMaxBytes = 2000;
  constexpr std::string_view kPrefix = "canond: error: ";
  start = std::max(start, lseek(log.get(), 0, SEEK_END) - kMaxBytes);
  std::string text(kMaxBytes, '\0');
  text.resize(
      std::max<ssize_t>(pread(log.get(), text.data(), text.size(), start), 0));
  if (const size_t at = text.find(kPrefix); at != std::string::npos) {
    text.erase(0, at + kPrefix.size());
  }
  absl::StripAsciiWhitespace(&text);
  return text.empty() ? "it gave no reason" : text;
}

Descriptor OpenLog(const Paths& paths) {
  return Descriptor(
      open(paths.log.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

absl::Status StartError(const Paths& paths, const Descriptor& log,
                        off_t start) {
  return absl::InternalError(
      absl::StrCat("the server did not start: ", ReadServerError(log, start),
                   "\nits log is ", paths.log));
}

// A program that cannot run must not cost the user a server that does.
absl::Status CheckRuns(const fs::path& canond, const Paths& paths) {
  const Descriptor log = OpenLog(paths);
  const off_t log_start = lseek(log.get(), 0, SEEK_END);
  CANON_ASSIGN_OR_RETURN(const pid_t pid,
                         Spawn({.words = {fs::absolute(canond), "--version"},
                                .descriptors = {-1, -1, log.get()}}));
  return Reap(pid) == 0 ? absl::OkStatus() : StartError(paths, log, log_start);
}

absl::Status Start(const fs::path& canond, const Paths& paths) {
  const std::string idle_timeout =
      Variable("CANON_IDLE_TIMEOUT").value_or(kDefaultIdleTimeout);
  CANON_RETURN_IF_ERROR(
      ParsePositiveDuration("CANON_IDLE_TIMEOUT", idle_timeout).status());
  const Descriptor log = OpenLog(paths);
  const off_t log_start = lseek(log.get(), 0, SEEK_END);
  // The server shares no terminal, pipe or folder with this program, because a
  // build system waits for every pipe that it handed out to close.
  CANON_ASSIGN_OR_RETURN(
      const pid_t pid,
      Spawn({.words = {fs::absolute(canond), "--listen=" + paths.address,
                       absl::StrCat("--idle-timeout=", idle_timeout),
                       "--log-file=" + paths.log},
             .descriptors = {-1, log.get(), log.get()},
             .detached = true,
             .folder = "/"}));

  const absl::Time deadline = absl::Now() + kStartTimeout;
  while (!IsListening(paths.socket)) {
    if (waitpid(pid, nullptr, WNOHANG) == pid || absl::Now() > deadline) {
      return StartError(paths, log, log_start);
    }
    absl::SleepFor(absl::Milliseconds(2));
  }
  return absl::OkStatus();
}

// Returns the build id of the server behind `client`, or nullopt if no server
// is there.
absl::StatusOr<std::optional<std::string>> RunningBuild(const Client& client) {
  const absl::StatusOr<v1::GetServerInfoResponse> info = client.GetServerInfo();
  if (info.ok()) return info->build_id();
  if (IsLostServer(info.status())) return std::nullopt;
  return info.status();
}

}  // namespace

absl::StatusOr<Client> ConnectToUserServer(const fs::path& canond) {
  CANON_ASSIGN_OR_RETURN(const Paths paths, Paths::Of(canond));
  CANON_ASSIGN_OR_RETURN(const std::string wanted, BuildId(canond));
  CANON_ASSIGN_OR_RETURN(Client client, Client::Connect(paths.address));
  CANON_ASSIGN_OR_RETURN(std::optional<std::string> running,
                         RunningBuild(client));
  if (running == wanted) return client;

  const Descriptor lock(
      open(paths.lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock.is_open() || flock(lock.get(), LOCK_EX) != 0) {
    return absl::ErrnoToStatus(errno, "cannot lock " + paths.lock);
  }
  // The client that held the lock before may have started the right server.
  CANON_ASSIGN_OR_RETURN(client, Client::Connect(paths.address));
  CANON_ASSIGN_OR_RETURN(running, RunningBuild(client));
  if (running == wanted) return client;

  if (running) {
    CANON_RETURN_IF_ERROR(CheckRuns(canond, paths));
    // The old server may be exiting by itself, so a failure to stop it is
    // harmless.
    client.Stop().IgnoreError();
  }
  CANON_RETURN_IF_ERROR(Start(canond, paths));
  return Client::Connect(paths.address);
}

absl::StatusOr<bool> StopUserServer() {
  // A server may outlive its program, which a failed link removes.
  return StopUserServer(
      FindSiblingServer().value_or(OwnProgram().replace_filename("canond")));
}

absl::StatusOr<bool> StopUserServer(const fs::path& canond) {
  CANON_ASSIGN_OR_RETURN(const Paths paths, Paths::Of(canond));
  if (!IsListening(paths.socket)) return false;
  CANON_ASSIGN_OR_RETURN(const Client client, Client::Connect(paths.address));
  CANON_RETURN_IF_ERROR(client.Stop());
  return true;
}

absl::StatusOr<fs::path> FindSiblingServer() {
  const fs::path dir = OwnProgram().parent_path();
  for (const fs::path& candidate :
       {dir / "canond", dir.parent_path() / "server" / "canond"}) {
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no canond in ", dir.string(),
      " to start; put it there, or name a running server with --server"));
}

}  // namespace canon
