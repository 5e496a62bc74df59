#include "server/socket_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "absl/strings/str_format.h"
#include "support/status_macros.h"

namespace canon {

SocketFile::SocketFile(std::string path) : path_(std::move(path)) {
  static std::atomic<int> count = 0;
  // The name is short because a socket's whole path must be.
  staging_.path = std::filesystem::path(path_).replace_filename(
      absl::StrFormat(".%x.%d", getpid(), count++));
}

SocketFile::~SocketFile() {
  struct stat file = {};
  if (lstat(path_.c_str(), &file) == 0 && file.st_ino == published_inode_) {
    unlink(path_.c_str());
  }
}

absl::Status SocketFile::CheckAvailable() const {
  const std::filesystem::path dir =
      std::filesystem::absolute(path_).parent_path();
  if (access(dir.c_str(), W_OK) != 0) {
    return absl::ErrnoToStatus(errno,
                               "cannot create a socket in " + dir.string());
  }
  struct stat file = {};
  if (lstat(path_.c_str(), &file) != 0) return absl::OkStatus();
  if (!S_ISSOCK(file.st_mode)) {
    return absl::AlreadyExistsError(path_ + " exists and is not a socket");
  }
  if (IsListening(path_)) {
    return absl::AlreadyExistsError("a server is already listening on " +
                                    path_);
  }
  return absl::OkStatus();
}

absl::Status SocketFile::Publish() {
  CANON_RETURN_IF_ERROR(CheckAvailable());
  const char* staged = staging_.path.c_str();
  struct stat file = {};
  if (chmod(staged, S_IRUSR | S_IWUSR) != 0 || lstat(staged, &file) != 0 ||
      std::rename(staged, path_.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + path_);
  }
  published_inode_ = file.st_ino;
  return absl::OkStatus();
}

}  // namespace canon
