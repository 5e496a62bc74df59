#include "proto/transport/version.h"

#include <sys/stat.h>

#include <cerrno>

#include "absl/strings/str_format.h"

namespace canon {

absl::StatusOr<std::string> BuildId(const std::filesystem::path& program) {
  struct stat file = {};
  if (stat(program.c_str(), &file) != 0) {
    return absl::ErrnoToStatus(errno, program.string());
  }
  return absl::StrFormat("%x-%x-%x", file.st_size, file.st_mtim.tv_sec,
                         file.st_mtim.tv_nsec);
}

}  // namespace canon
