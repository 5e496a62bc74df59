#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include "support/descriptor.h"
#include "support/files.h"

namespace canon {

std::unique_ptr<MappedFile> MappedFile::Open(const std::string& path,
                                             size_t min_bytes) {
  // Opening a named pipe would already take part in its transfer.
  struct stat info = {};
  const bool is_standard = path == kStandardStream;
  if ((is_standard ? fstat(STDIN_FILENO, &info) : stat(path.c_str(), &info)) !=
          0 ||
      !S_ISREG(info.st_mode) || std::cmp_less(info.st_size, min_bytes))
    return nullptr;
  const Descriptor file(is_standard ? dup(STDIN_FILENO)
                                    : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (lseek(file.get(), 0, SEEK_CUR) != 0) return nullptr;
  const void* const start =
      mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  return std::make_unique<MappedFile>(
      std::string_view(static_cast<const char*>(start), info.st_size));
}

MappedFile::~MappedFile() {
  munmap(const_cast<char*>(contents_.data()), contents_.size());
}

void MappedFile::Release() const {
  madvise(const_cast<char*>(contents_.data()), contents_.size(), MADV_DONTNEED);
}

}  // namespace canon
