// Keeps a SourceMgr away from the file system.

#ifndef CANON_CORE_COMPAT_SOURCE_MGR_H_
#define CANON_CORE_COMPAT_SOURCE_MGR_H_

#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace canon {

// MLIR's diagnostic handlers open whatever file a location names. After this
// they find nothing in `files`, other than a buffer that `sources` has already.
inline void HideFiles([[maybe_unused]] const llvm::StringSet<>& files,
                      llvm::SourceMgr& sources) {
#if LLVM_VERSION_MAJOR >= 22
  sources.setVirtualFileSystem(
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
#else
  // A handler takes the first buffer of that name before it tries the file.
  for (const llvm::StringRef file : files.keys())
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer("", file), {});
#endif
}

}  // namespace canon

#endif  // CANON_CORE_COMPAT_SOURCE_MGR_H_
