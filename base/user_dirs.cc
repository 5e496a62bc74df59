#include "base/user_dirs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace canon {

absl::StatusOr<std::filesystem::path> UserRuntimeDir() {
  // Under `su` the variable may still name the previous user's folder.
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  std::filesystem::path dir =
      runtime != nullptr && runtime[0] == '/' && access(runtime, W_OK) == 0
          ? absl::StrCat(runtime, "/canon")
          : absl::StrCat("/tmp/canon-", geteuid());

  struct stat info = {};
  if ((mkdir(dir.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      lstat(dir.c_str(), &info) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + dir.string());
  }
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() ||
      (info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return absl::PermissionDeniedError(
        dir.string() +
        " is not a folder private to this user; remove it, or set "
        "XDG_RUNTIME_DIR");
  }
  return dir;
}

}  // namespace canon
