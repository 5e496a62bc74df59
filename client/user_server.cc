#include "client/user_server.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/address.h"
#include "base/duration.h"
#include "base/status_macros.h"
#include "base/user_dirs.h"
#include "base/version.h"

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

// Starts a program that shares no terminal, pipe or folder with this one: a
// build system waits for every pipe that it handed out to close.
absl::StatusOr<pid_t> SpawnDetached(std::vector<std::string> command,
                                    const std::string& log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&files, "/");

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    return absl::ErrnoToStatus(error, "cannot start " + command[0]);
  }
  return pid;
}

absl::Status Start(const fs::path& canond, const Paths& paths) {
  const char* idle_timeout = std::getenv("CANON_IDLE_TIMEOUT");
  if (idle_timeout == nullptr || *idle_timeout == '\0') {
    idle_timeout = kDefaultIdleTimeout;
  }
  CANON_RETURN_IF_ERROR(
      ParsePositiveDuration("CANON_IDLE_TIMEOUT", idle_timeout).status());
  CANON_ASSIGN_OR_RETURN(
      const pid_t pid,
      SpawnDetached({fs::absolute(canond), "--listen=" + paths.address,
                     absl::StrCat("--idle-timeout=", idle_timeout)},
                    paths.log));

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
  // A call that meets a server on its way out is cancelled.
  if (absl::IsUnavailable(info.status()) || absl::IsCancelled(info.status())) {
    return std::nullopt;
  }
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

  const int lock = open(paths.lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const absl::Cleanup unlock = [lock] { close(lock); };
  if (lock < 0 || flock(lock, LOCK_EX) != 0) {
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
