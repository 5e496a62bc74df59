// Knows which code the workers run, so that the cache never files one build's
// answers under another's key.
//
// Each spawner loads the program's libraries and plugins from disk again, and
// they may have been replaced since the last one did. From then on no one
// digest is true of all workers. The class is thread-safe.

#ifndef CANON_SERVER_RUNTIME_LOADED_CODE_H_
#define CANON_SERVER_RUNTIME_LOADED_CODE_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "llvm/ADT/ArrayRef.h"
#include "support/descriptor.h"

namespace canon {

// Returns 64 hexadecimal digits that tell this process's code from any other's.
// They cover the program and each library that it has loaded, be it MLIR, a
// plugin or the libm that constants are folded with.
std::string DigestLoadedCode();

// The files of the libraries that this process has loaded so far.
class LibraryFiles {
 public:
  LibraryFiles();

  // Returns whether one has since been rebuilt, upgraded or removed.
  bool HaveChanged() const;

 private:
  std::map<std::filesystem::path, std::string> build_ids_;
};

class LoadedCode {
 public:
  // `settings` are the server's options that can change an answer.
  LoadedCode(llvm::ArrayRef<std::string> plugins, std::string settings);

  // Call this for each process that has loaded the code, before it runs a job.
  void NoteLoaded(const std::string& digest);

  // Returns the digest of all workers and their settings, or nothing once the
  // code has changed.
  std::optional<std::string> Digest();

 private:
  struct Plugin {
    Descriptor file;
    std::string build_id;
  };

  void NoteChange() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string settings_;
  std::vector<Plugin> plugins_;
  absl::Mutex mutex_;
  std::string digest_ ABSL_GUARDED_BY(mutex_);
  bool has_changed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_LOADED_CODE_H_
