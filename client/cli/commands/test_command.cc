#include "client/cli/commands/test_command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

constexpr size_t kMaxOutputBytes = 2000;

// The shell exits with these when it cannot execute or cannot find a command.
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
  const std::string file = folder + "/step.mlir";
  const std::string log = folder + "/log";
  CANON_RETURN_IF_ERROR(WriteOutput(file, ir));

  const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor log_file(
      open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  CANON_ASSIGN_OR_RETURN(
      const pid_t pid,
      Spawn({.words = {"/bin/sh", "-c", Script(command), "/bin/sh", file},
             .descriptors = {input.get(), log_file.get(), log_file.get()}}));
  const int status = Reap(pid);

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
