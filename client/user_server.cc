#include "client/user_server.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>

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
  static absl::StatusOr<Paths> Find() {
    CANON_ASSIGN_OR_RETURN(const fs::path dir, UserRuntimeDir());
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

absl::Status Start(const fs::path& canond, const Paths& paths) {
  const std::string idle_timeout =
      Variable("CANON_IDLE_TIMEOUT").value_or(kDefaultIdleTimeout);
  CANON_RETURN_IF_ERROR(
      ParsePositiveDuration("CANON_IDLE_TIMEOUT", idle_timeout).status());
  const Descriptor log(
      open(paths.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  // It shares no terminal, pipe or folder with this program: a build system
  // waits for every pipe that it handed out to close.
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
      return absl::InternalError("the server did not start; see " + paths.log);
    }
    absl::SleepFor(absl::Milliseconds(2));
  }
  return absl::OkStatus();
}

// The build id of the server behind `client`, or nothing if there is none.
absl::StatusOr<std::optional<std::string>> RunningBuild(const Client& client) {
  const absl::StatusOr<v1::GetServerInfoResponse> info = client.GetServerInfo();
  if (info.ok()) return info->build_id();
  if (IsLostServer(info.status())) return std::nullopt;
  return info.status();
}

}  // namespace

absl::StatusOr<Client> ConnectToUserServer(const fs::path& canond) {
  CANON_ASSIGN_OR_RETURN(const Paths paths, Paths::Find());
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
  // Whoever held the lock may have done the work.
  CANON_ASSIGN_OR_RETURN(client, Client::Connect(paths.address));
  CANON_ASSIGN_OR_RETURN(running, RunningBuild(client));
  if (running == wanted) return client;

  // It may be leaving by itself, which is as good.
  if (running) client.Stop().IgnoreError();
  CANON_RETURN_IF_ERROR(Start(canond, paths));
  return Client::Connect(paths.address);
}

absl::StatusOr<bool> StopUserServer() {
  CANON_ASSIGN_OR_RETURN(const Paths paths, Paths::Find());
  if (!IsListening(paths.socket)) return false;
  CANON_ASSIGN_OR_RETURN(const Client client, Client::Connect(paths.address));
  CANON_RETURN_IF_ERROR(client.Stop());
  return true;
}

absl::StatusOr<fs::path> FindSiblingServer() {
  std::error_code ignored;
  const fs::path dir =
      fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const fs::path& candidate :
       {dir / "canond", dir.parent_path() / "server" / "canond"}) {
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no canond in ", dir.string(),
      " to start; put it there, or name a running server with --server"));
}

}  // namespace canon
