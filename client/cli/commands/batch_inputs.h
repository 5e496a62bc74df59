// Expands the arguments of `canon batch` into its input files, and works out
// where each output goes. Immutable.

#ifndef CANON_CLIENT_CLI_COMMANDS_BATCH_INPUTS_H_
#define CANON_CLIENT_CLI_COMMANDS_BATCH_INPUTS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace canon::cli {

class BatchInputs {
 public:
  struct Options {
    // Each is a file, a folder, or "@" and the name of a file that lists more.
    std::vector<std::string> arguments;
    // This is empty with --in-place and with --check.
    std::string out_dir;
    // If set, outputs mirror the inputs' paths below it.
    std::string root;
  };

  // Fails if two inputs would land on one output, or an output on an input.
  static absl::StatusOr<BatchInputs> Find(const Options& options);

  size_t size() const { return files_.size(); }
  std::string InputAt(size_t index) const { return InputOf(files_[index]); }
  std::string OutputAt(size_t index) const { return OutputOf(files_[index]); }

 private:
  // A folder of inputs, and the folder below out_dir that their outputs go to.
  struct Base {
    std::filesystem::path input;
    std::filesystem::path output;
  };

  // This is kept small because a batch holds one for every input.
  struct File {
    std::string name;  // The path relative to its base.
    uint32_t base = 0;
  };

  absl::Status AddList(const std::string& list);
  absl::Status Add(const std::filesystem::path& argument);
  absl::Status AddFolder(const std::filesystem::path& folder);
  absl::Status RefuseCollisions();
  absl::Status RefuseOverwrites() const;
  std::string InputOf(const File& file) const;
  std::string OutputOf(const File& file) const;

  Options options_;
  std::vector<Base> bases_;
  std::deque<File> files_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_BATCH_INPUTS_H_
