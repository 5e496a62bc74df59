#include "proto/transport/user_dirs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "absl/strings/str_cat.h"
#include "support/environment.h"

namespace canon {
namespace {

// This leaves room for the socket's name in the 107 bytes that its path may
// have.
constexpr size_t kMaxRuntimeDirBytes = 88;

// Returns the folder that `variable` names, or an empty path.
std::filesystem::path FolderIn(const char* variable) {
  const std::string value = Variable(variable).value_or("");
  return value.starts_with('/') ? value : "";
}

}  // namespace

absl::StatusOr<std::filesystem::path> UserDataDir() {
  if (const auto data = FolderIn("XDG_DATA_HOME"); !data.empty()) {
    return data / "canon";
  }
  if (const auto home = FolderIn("HOME"); access(home.c_str(), W_OK) == 0) {
    return home / ".local/share/canon";
  }
  return UserRuntimeDir();
}

absl::StatusOr<std::filesystem::path> UserRuntimeDir() {
  // Under `su` the variable may still name the previous user's folder.
  const std::string runtime = FolderIn("XDG_RUNTIME_DIR");
  std::filesystem::path dir = access(runtime.c_str(), W_OK) == 0 &&
                                      runtime.size() <= kMaxRuntimeDirBytes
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
