#include "tests/bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace canon {

std::optional<std::string> OutputOf(std::vector<std::string> command) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY,
                                   0);
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
  pid_t pid = 0;
  const bool started =
      posix_spawnp(&pid, argv[0], &files, nullptr, argv.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);

  std::string output;
  std::array<char, 16384> buffer;
  for (ssize_t count = 0;
       (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), count);
  }
  close(ends[0]);
  int status = 0;
  if (!started || waitpid(pid, &status, 0) != pid || status != 0) {
    return std::nullopt;
  }
  return output;
}

}  // namespace canon
