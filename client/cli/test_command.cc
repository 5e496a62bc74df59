#include "client/cli/test_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "client/cli/files.h"

namespace canon::cli {
namespace {

constexpr size_t kMaxOutputBytes = 2000;

// The shell's statuses for a command that it cannot execute or cannot find.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

// The path is passed as an argument, so the shell never reads it as code.
std::string Script(const std::string& command) {
  if (absl::StrContains(command, "{}")) {
    return absl::StrReplaceAll(
        command, {{"\"{}\"", "\"$1\""}, {"'{}'", "\"$1\""}, {"{}", "\"$1\""}});
  }
  const bool plain = command.find_first_of("|&;<>()$`\n") == std::string::npos;
  return plain ? command + " \"$1\"" : command;
}

}  // namespace

absl::StatusOr<TestResult> RunTestCommand(const std::string& command,
                                          const std::string& ir) {
  std::error_code ignored;
  std::string folder =
      std::filesystem::temp_directory_path(ignored) / "canon-bisect-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot create " + folder);
  }
  const absl::Cleanup remove = [&] {
    std::filesystem::remove_all(folder, ignored);
  };
  std::string file = folder + "/step.mlir";
  const std::string log = folder + "/log";
  CANON_RETURN_IF_ERROR(WriteOutput(file, ir));

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, file.c_str(), O_RDONLY,
                                   0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  std::string script = Script(command);
  const std::array<char*, 6> argv = {shell.data(), flag.data(), script.data(),
                                     shell.data(), file.data(), nullptr};
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (error != 0 || waitpid(pid, &status, 0) != pid) {
    return absl::ErrnoToStatus(error != 0 ? error : errno,
                               "cannot run " + shell);
  }

  CANON_ASSIGN_OR_RETURN(std::string output, ReadInput(log));
  if (output.size() > kMaxOutputBytes)
    output.erase(0, output.size() - kMaxOutputBytes);
  if (WIFEXITED(status) && (WEXITSTATUS(status) == kCannotExecute ||
                            WEXITSTATUS(status) == kNotFound)) {
    return absl::InvalidArgumentError("cannot run the test: " + output);
  }
  return TestResult{.passed = status == 0, .output = output};
}

}  // namespace canon::cli
