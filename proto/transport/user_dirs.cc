#include "proto/transport/user_dirs.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "support/environment.h"
#include "support/status_macros.h"

namespace canon {
namespace {

namespace fs = std::filesystem;

// These leave room for the socket's name in the 107 bytes that its path may
// have.
constexpr size_t kMaxRuntimeDirBytes = 88;
constexpr size_t kMaxCompilerNameBytes = 40;

constexpr char kDataInHome[] = ".local/share/canon";

// Returns the folder that `variable` names, or an empty path.
fs::path FolderIn(const char* variable) {
  const std::string value = Variable(variable).value_or("");
  return value.starts_with('/') ? value : "";
}

// Some versions of lit strip HOME too.
fs::path HomeOrAccountHome() {
  if (fs::path home = FolderIn("HOME"); !home.empty()) return home;
  passwd account = {};
  passwd* found = nullptr;
  std::array<char, 4096> buffer = {};
  getpwuid_r(geteuid(), &account, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_dir : "";
}

// It names stored data, so it must be the same in every process and release.
uint64_t Fnv1a(const std::string& text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

// Returns NAME-HASH, or nothing for the stock canond. The hash keeps two builds
// of one compiler apart.
absl::StatusOr<std::optional<std::string>> CompilerKey(const fs::path& canond) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(canond, ignored).parent_path();
  const fs::path file = folder / kCompilerNameFile;
  if (!fs::exists(file, ignored)) return std::nullopt;
  std::string name;
  std::getline(std::ifstream(file), name);
  absl::StripAsciiWhitespace(&name);
  const auto is_plain = [](char each) {
    return absl::ascii_isalnum(each) || each == '-' || each == '_' ||
           each == '.' || each == '+';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    return absl::FailedPreconditionError(
        file.string() +
        " must be readable, and hold a name of letters, digits and -_.+");
  }
  return absl::StrCat(name.substr(0, kMaxCompilerNameBytes), "-",
                      absl::Hex(Fnv1a(folder), absl::kZeroPad16));
}

absl::StatusOr<fs::path> MakePrivateDir(const fs::path& dir,
                                        const char* remedy) {
  struct stat info = {};
  if ((mkdir(dir.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      lstat(dir.c_str(), &info) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + dir.string());
  }
  if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() ||
      (info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return absl::PermissionDeniedError(absl::StrCat(
        dir.string(), " is not a folder private to this user; ", remedy));
  }
  return dir;
}

}  // namespace

absl::StatusOr<fs::path> UserDataDir(const fs::path& canond) {
  CANON_ASSIGN_OR_RETURN(const auto compiler, CompilerKey(canond));
  if (compiler) {
    if (const auto home = HomeOrAccountHome(); access(home.c_str(), W_OK) == 0)
      return home / kDataInHome / "compilers" / *compiler;
    return UserRuntimeDir(canond);
  }
  if (const auto data = FolderIn("XDG_DATA_HOME"); !data.empty()) {
    return data / "canon";
  }
  if (const auto home = FolderIn("HOME"); access(home.c_str(), W_OK) == 0) {
    return home / kDataInHome;
  }
  return UserRuntimeDir(canond);
}

absl::StatusOr<fs::path> UserRuntimeDir(const fs::path& canond) {
  const fs::path in_tmp = absl::StrCat("/tmp/canon-", geteuid());
  CANON_ASSIGN_OR_RETURN(const auto compiler, CompilerKey(canond));
  if (compiler) {
    CANON_RETURN_IF_ERROR(MakePrivateDir(in_tmp, "remove it").status());
    return MakePrivateDir(in_tmp / *compiler, "remove it");
  }
  // Under `su` the variable may still name the previous user's folder.
  const std::string runtime = FolderIn("XDG_RUNTIME_DIR");
  const bool is_usable = access(runtime.c_str(), W_OK) == 0 &&
                         runtime.size() <= kMaxRuntimeDirBytes;
  return MakePrivateDir(is_usable ? fs::path(runtime + "/canon") : in_tmp,
                        "remove it, or set XDG_RUNTIME_DIR");
}

}  // namespace canon
