#include "core/weights/unread_memory.h"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <vector>

namespace canon {
namespace {

size_t PageSize() { return sysconf(_SC_PAGESIZE); }

}  // namespace

std::unique_ptr<UnreadMemory> UnreadMemory::Map(llvm::StringRef label,
                                                size_t size) {
  size += PageSize();
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  // A huge page would bring in more than was touched.
  madvise(start, size, MADV_NOHUGEPAGE);
  const llvm::MutableArrayRef<char> mapping(static_cast<char*>(start), size);
  std::ranges::copy(label, mapping.data() + PageSize() - label.size());
  return std::make_unique<UnreadMemory>(mapping, label.size());
}

UnreadMemory::~UnreadMemory() { munmap(mapping_.data(), mapping_.size()); }

llvm::ArrayRef<char> UnreadMemory::contents() const {
  return mapping_.drop_front(PageSize());
}

// A read maps the kernel's page of zeros, which is never swapped out.
bool UnreadMemory::WasRead() const {
  std::vector<unsigned char> pages((contents().size() + PageSize() - 1) /
                                   PageSize());
  return mincore(mapping_.data() + PageSize(), contents().size(),
                 pages.data()) != 0 ||
         std::ranges::any_of(
             pages, [](unsigned char page) { return (page & 1) != 0; });
}

}  // namespace canon
