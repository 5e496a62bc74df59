#include "support/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "support/descriptor.h"

namespace canon {
namespace {

// A message of Protocol Buffers holds less than this, whatever a server's own
// limit is.
constexpr size_t kMaxInputBytes = size_t{2} << 30;

absl::Status Failure(const char* action, const std::string& path) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot ", action, " '", path, "': ", std::strerror(errno)));
}

// After a failed read or write, waits until it is worth another try, if it is.
// A parent may hand down its pipes in non-blocking mode.
bool AwaitRetry(int file, int16_t event) {
  pollfd wait = {.fd = file, .events = event, .revents = 0};
  return errno == EINTR || (errno == EAGAIN && poll(&wait, 1, -1) >= 0);
}

bool WriteAll(int file, absl::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && !AwaitRetry(file, POLLOUT)) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

bool WritePieces(int file, Producer produce) {
  return produce(
      [file](absl::string_view piece) { return WriteAll(file, piece); });
}

// Takes the result of open(), even a failed one, and closes it.
bool WriteAndClose(int file, Producer produce) {
  if (file < 0) return false;
  const bool written = WritePieces(file, produce);
  return close(file) == 0 && written;
}

}  // namespace

absl::Status CheckFitsMessage(const std::string& path, size_t size) {
  if (size < kMaxInputBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("'", path, "' is larger than any server takes (2 GiB)"));
}

absl::StatusOr<std::string> ReadInput(const std::string& path) {
  const Descriptor file(path == kStandardStream
                            ? dup(STDIN_FILENO)
                            : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat info = {};
  if (!file.is_open() || fstat(file.get(), &info) != 0)
    return Failure("read", path);

  std::string contents;
  size_t size = 0;
  // One byte more than the file has lets the second read see its end.
  for (size_t room = info.st_size + 1; room < kMaxInputBytes;) {
    contents.resize(room);
    const ssize_t count = read(file.get(), contents.data() + size, room - size);
    if (count < 0 && AwaitRetry(file.get(), POLLIN)) continue;
    if (count < 0) return Failure("read", path);
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
    size += count;
    if (size == room) room = std::min(room * 2 + 4096, room + (64 << 20));
  }
  return CheckFitsMessage(path, kMaxInputBytes);
}

absl::Status WriteOutput(const std::string& path, absl::string_view contents) {
  return WriteOutputInPieces(path,
                             [contents](Sink sink) { return sink(contents); });
}

absl::Status WriteOutputInPieces(const std::string& path, Producer produce) {
  if (path == kStandardStream) {
    return WritePieces(STDOUT_FILENO, produce) ? absl::OkStatus()
                                               : Failure("write", "<stdout>");
  }
  constexpr int kWriteFlags = O_WRONLY | O_CREAT | O_CLOEXEC;
  struct stat old = {};
  const bool exists = lstat(path.c_str(), &old) == 0;
  const std::string folder = std::filesystem::path(path).replace_filename(".");
  if (exists && (!S_ISREG(old.st_mode) || access(folder.c_str(), W_OK) != 0)) {
    return WriteAndClose(open(path.c_str(), kWriteFlags | O_TRUNC, 0666),
                         produce)
               ? absl::OkStatus()
               : Failure("write", path);
  }
  // A rename would replace even a read-only file.
  if (exists && access(path.c_str(), W_OK) != 0) return Failure("write", path);

  // Process ids repeat across sandboxes that share a folder; the time does not.
  // Two threads may read the same time, so the drafts are counted too.
  static std::atomic<uint64_t> drafts = 0;
  const std::string draft = std::filesystem::path(path).replace_filename(
      absl::StrCat(".canon-", getpid(), "-", absl::GetCurrentTimeNanos(), "-",
                   drafts++));
  const int file = open(draft.c_str(), kWriteFlags | O_EXCL, 0666);
  // A draft that we did not create is not ours to remove.
  if (file < 0) return Failure("write", path);
  if (WriteAndClose(file, produce) &&
      (!exists || chmod(draft.c_str(), old.st_mode & ACCESSPERMS) == 0) &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status failure = Failure("write", path);
  unlink(draft.c_str());
  return failure;
}

}  // namespace canon
