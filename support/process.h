// Starts programs. Thread-safe.

#ifndef CANON_SUPPORT_PROCESS_H_
#define CANON_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace canon {

struct Command {
  // With the program's name first.
  std::vector<std::string> words;
  // What to run, if that name is not to be looked up.
  std::string program = {};
  // What it gets as its descriptors 0, 1, 2 and so on. A negative number is
  // /dev/null. It gets no others.
  std::vector<int> descriptors = {0, 1, 2};
  // Gives it a session of its own, which a terminal's signals do not reach.
  bool detached = false;
  // Where it starts, if not here.
  std::string folder = {};
  // A variable of this process that it does not inherit.
  std::string withheld_variable = {};
};

absl::StatusOr<pid_t> Spawn(Command command);

// Waits for a child to end, and returns its status as waitpid gives it.
int Reap(pid_t child);

}  // namespace canon

#endif  // CANON_SUPPORT_PROCESS_H_
