// Address space that takes no memory until it is read, and that tells whether
// it was. It is not thread-safe.

#ifndef CANON_CORE_WEIGHTS_UNREAD_MEMORY_H_
#define CANON_CORE_WEIGHTS_UNREAD_MEMORY_H_

#include <cstddef>
#include <memory>
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

class UnreadMemory {
 public:
  // `label` must fit into a page. This returns null if there is no room.
  static std::unique_ptr<UnreadMemory> Map(llvm::StringRef label, size_t size);

  UnreadMemory(llvm::MutableArrayRef<char> mapping, size_t label_size)
      : mapping_(mapping), label_size_(label_size) {}
  ~UnreadMemory();

  UnreadMemory(const UnreadMemory&) = delete;
  UnreadMemory& operator=(const UnreadMemory&) = delete;

  // It is aligned to a page, and has only zeros.
  llvm::ArrayRef<char> contents() const;

  // It lies just before the contents, so reading past its end is noticed too.
  llvm::ArrayRef<char> label() const {
    return {contents().data() - label_size_, label_size_};
  }

  // It may err, but only by saying yes.
  bool WasRead() const;

 private:
  const llvm::MutableArrayRef<char> mapping_;
  const size_t label_size_;
};

}  // namespace canon

#endif  // CANON_CORE_WEIGHTS_UNREAD_MEMORY_H_
