#include "server/sandbox/child/memory_console.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <utility>

#include "llvm/Support/raw_ostream.h"
#include "support/descriptor.h"

// A sanitizer's runtime defines this.
extern "C" [[gnu::weak]] void __sanitizer_set_report_fd(void* fd);  // NOLINT

namespace canon {

std::unique_ptr<MemoryConsole> MemoryConsole::Open() {
  // A sanitizer's reports still go to the server's log.
  if (__sanitizer_set_report_fd != nullptr) {
    __sanitizer_set_report_fd(
        std::bit_cast<void*>(intptr_t{dup(STDERR_FILENO)}));
  }
  // A limit on the size of files holds for these too.
  rlimit limit = {.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  const auto size =
      static_cast<off_t>(std::min<rlim_t>(limit.rlim_cur, kMaxBytes));
  auto console = std::make_unique<MemoryConsole>();
  for (int number = STDOUT_FILENO; char*& mapped : console->files_) {
    const Descriptor file(memfd_create("canond-console", MFD_ALLOW_SEALING));
    // The seal keeps a pass that prints without end from filling the memory.
    if (ftruncate(file.get(), size) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW) != 0 ||
        dup2(file.get(), number++) < 0)
      return nullptr;
    mapped = static_cast<char*>(mmap(nullptr, kMaxBytes, PROT_READ | PROT_WRITE,
                                     MAP_SHARED, file.get(), 0));
    if (mapped == MAP_FAILED) return nullptr;
  }
  return console;
}

std::string MemoryConsole::Take(v1::Stream stream) {
  const bool is_output = stream == v1::STREAM_OUTPUT;
  llvm::raw_fd_ostream& buffered = is_output ? llvm::outs() : llvm::errs();
  buffered.flush();
  if (is_output) {
    std::cout.flush();
    std::fflush(stdout);
  }
  has_overflowed_ |= buffered.has_error();
  buffered.clear_error();

  const int number = is_output ? STDOUT_FILENO : STDERR_FILENO;
  const off_t size = lseek(number, 0, SEEK_CUR);
  if (size <= 0) return "";
  taken_bytes_ += size;
  has_overflowed_ |= taken_bytes_ >= kMaxBytes;
  char* const file = files_[is_output ? 0 : 1];
  std::string text = has_overflowed_ ? "" : std::string(file, size);
  madvise(file, size, MADV_REMOVE);
  lseek(number, 0, SEEK_SET);
  return text;
}

bool MemoryConsole::TakeOverflow() {
  taken_bytes_ = 0;
  return std::exchange(has_overflowed_, false);
}

}  // namespace canon
