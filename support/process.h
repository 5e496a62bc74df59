// Starts programs. It is thread-safe.

#ifndef CANON_SUPPORT_PROCESS_H_
#define CANON_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace canon {

struct Command {
  // The program's name comes first.
  std::vector<std::string> words;
  // If this is set, it is run, and that name is not looked up.
  std::string program = {};
  // The program gets these as its descriptors 0, 1, 2 and so on, and gets no
  // others. A negative number means /dev/null.
  std::vector<int> descriptors = {0, 1, 2};
  // This gives it a session of its own, which a terminal's signals do not
  // reach.
  bool detached = false;
  // If this is set, the program starts in that folder.
  std::string folder = {};
  // The program does not inherit this environment variable.
  std::string denied_variable = {};
};

absl::StatusOr<pid_t> Spawn(Command command);

// Returns the path of the running program, which holds no symbolic link.
std::filesystem::path OwnProgram();

// Waits for a child to end, and returns its status as waitpid gives it.
int Reap(pid_t child);

// Flushes the standard streams, and exits without destroying any object.
[[noreturn]] void ExitQuickly(int status);

}  // namespace canon

#endif  // CANON_SUPPORT_PROCESS_H_
