// Stands in for the file system, which a worker cannot reach.
//
// While one lives, MLIR's helpers for tools read and write its files and no
// others, on every thread. So a process may have only one. It is not
// thread-safe.

#ifndef CANON_CORE_HOOKS_MEMORY_FILES_H_
#define CANON_CORE_HOOKS_MEMORY_FILES_H_

#include <map>
#include <memory>
#include <string>

#include "llvm/ADT/StringRef.h"

namespace canon {

class MemoryFiles {
 public:
  class Stream;

  // `inputs` has each file's contents by its path. They are borrowed, and a
  // null byte must follow each.
  explicit MemoryFiles(std::map<std::string, llvm::StringRef> inputs);
  ~MemoryFiles();

  MemoryFiles(const MemoryFiles&) = delete;
  MemoryFiles& operator=(const MemoryFiles&) = delete;

  const std::map<std::string, llvm::StringRef>& inputs() const {
    return inputs_;
  }

  // Makes the file at `path` empty, and returns a stream that appends to it.
  Stream& Create(const std::string& path);

  // Returns the contents of the files that were created, by path.
  std::map<std::string, std::string> TakeOutputs();

 private:
  const std::map<std::string, llvm::StringRef> inputs_;
  std::map<std::string, std::unique_ptr<Stream>> outputs_;
};

}  // namespace canon

#endif  // CANON_CORE_HOOKS_MEMORY_FILES_H_
