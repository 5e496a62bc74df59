#include "tests/bench/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "base/process.h"

namespace canon {

std::optional<std::string> OutputOf(std::vector<std::string> command) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  const absl::StatusOr<pid_t> pid =
      Spawn({.words = std::move(command), .descriptors = {-1, ends[1], -1}});
  close(ends[1]);

  std::string output;
  std::array<char, 16384> buffer;
  for (ssize_t count = 0;
       (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), count);
  }
  close(ends[0]);
  if (!pid.ok() || Reap(*pid) != 0) return std::nullopt;
  return output;
}

}  // namespace canon
