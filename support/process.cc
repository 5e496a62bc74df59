#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "absl/strings/match.h"

namespace canon {

absl::StatusOr<pid_t> Spawn(Command command) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int number = 0;
  for (const int descriptor : command.descriptors) {
    if (descriptor < 0) {
      posix_spawn_file_actions_addopen(&files, number++, "/dev/null", O_RDWR,
                                       0);
    } else {
      posix_spawn_file_actions_adddup2(&files, descriptor, number++);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&files, number);
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&files, command.folder.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(
      &attributes,
      POSIX_SPAWN_SETSIGMASK | (command.detached ? POSIX_SPAWN_SETSID : 0));

  if (command.program.empty()) command.program = command.words.front();
  std::vector<char*> argv(command.words.size() + 1);
  for (size_t i = 0; i < command.words.size(); ++i) {
    argv[i] = command.words[i].data();
  }
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!absl::StartsWith(*variable, command.denied_variable + "="))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command.program.c_str(), &files,
                                 &attributes, argv.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    return absl::ErrnoToStatus(error, "cannot start " + command.program);
  }
  return pid;
}

std::filesystem::path OwnProgram() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

int Reap(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

void ExitQuickly(int status) {
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace canon
