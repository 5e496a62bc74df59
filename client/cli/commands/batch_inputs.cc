#include "client/cli/commands/batch_inputs.h"

#include <sys/stat.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/format/text.h"
#include "proto/messages/marks.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

namespace fs = std::filesystem;

using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> IdOf(const std::string& path) {
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) return std::nullopt;
  return FileId(file.st_dev, file.st_ino);
}

absl::Status Unreadable(const fs::path& path, const std::error_code& error) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read '", path.string(), "': ", error.message()));
}

// Orders paths so that a folder's contents come right after the folder.
bool ComesBefore(const std::string& a, const std::string& b) {
  return std::ranges::lexicographical_compare(
      a, b, {}, [](char c) { return c == '/' ? '\0' : c; },
      [](char c) { return c == '/' ? '\0' : c; });
}

}  // namespace

absl::StatusOr<BatchInputs> BatchInputs::Find(const Options& options) {
  BatchInputs inputs;
  inputs.options_ = options;
  // Resolve ".." now, because creating the folders on the path could change
  // where it leads.
  if (std::error_code ignored; absl::StrContains(options.out_dir, "..")) {
    inputs.options_.out_dir =
        fs::weakly_canonical(fs::absolute(options.out_dir), ignored);
  }
  for (const std::string& argument : options.arguments) {
    CANON_RETURN_IF_ERROR(argument.starts_with('@')
                              ? inputs.AddList(argument.substr(1))
                              : inputs.Add(argument));
  }
  CANON_RETURN_IF_ERROR(inputs.RefuseCollisions());
  if (!options.out_dir.empty())
    CANON_RETURN_IF_ERROR(inputs.RefuseOverwrites());
  return inputs;
}

absl::Status BatchInputs::AddList(const std::string& list) {
  CANON_ASSIGN_OR_RETURN(const std::string text, ReadInput(list));
  if (absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(
        "'" + list +
        "' holds NUL bytes; save it as UTF-8, with one path a line");
  }
  for (absl::string_view line : absl::StrSplit(
           absl::StripPrefix(text, kByteOrderMark), absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty()) CANON_RETURN_IF_ERROR(Add(std::string(line)));
  }
  return absl::OkStatus();
}

absl::Status BatchInputs::Add(const fs::path& argument) {
  std::error_code error;
  const bool is_folder = fs::is_directory(argument, error);
  Base base = {is_folder ? argument : argument.parent_path(), {}};
  if (!options_.root.empty()) {
    base.output =
        fs::absolute(base.input / ".")
            .lexically_normal()
            .lexically_relative(fs::absolute(options_.root).lexically_normal());
    if (base.output.empty() || *base.output.begin() == "..") {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", argument.string(), "' is not below --root=", options_.root));
    }
  }
  if (bases_.empty() || bases_.back().input != base.input) {
    bases_.push_back(std::move(base));
  }
  if (is_folder) return AddFolder(argument);
  // A missing file is no error here. It fails alone when it is read.
  files_.push_back(
      {argument.filename(), static_cast<uint32_t>(bases_.size() - 1)});
  return absl::OkStatus();
}

absl::Status BatchInputs::AddFolder(const fs::path& folder) {
  const std::optional<FileId> out_dir = IdOf(options_.out_dir);
  const size_t prefix = (folder / "").string().size();
  std::error_code error;
  fs::path last = folder;
  for (fs::recursive_directory_iterator entry(folder, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    last = entry->path();
    if (std::error_code ignored; entry->is_directory(ignored)) {
      // The outputs of an earlier run must not become inputs.
      if (out_dir && IdOf(last) == out_dir) entry.disable_recursion_pending();
      if (entry->is_symlink(ignored)) {
        std::cerr << "canon: warning: not following the link to a folder "
                  << Printable(last.string()) << "\n";
      }
    } else if ((last.extension() == ".mlir" || last.extension() == ".mlirbc") &&
               !entry->is_other(ignored)) {
      files_.push_back({last.string().substr(prefix),
                        static_cast<uint32_t>(bases_.size() - 1)});
    }
  }
  return error ? Unreadable(last, error) : absl::OkStatus();
}

absl::Status BatchInputs::RefuseCollisions() {
  // The outputs of one base sort in the order of their names, and comparing
  // names is far cheaper than building paths.
  std::ranges::sort(files_, [this](const File& a, const File& b) {
    const bool alike = a.base == b.base ||
                       (!options_.out_dir.empty() && options_.root.empty());
    return alike ? ComesBefore(a.name, b.name)
                 : ComesBefore(OutputOf(a), OutputOf(b));
  });
  // A file that is named twice is done once.
  const auto twice = std::ranges::unique(files_, [this](const File& a,
                                                        const File& b) {
    return OutputOf(a) == OutputOf(b) && IdOf(InputOf(a)) == IdOf(InputOf(b));
  });
  files_.erase(twice.begin(), twice.end());

  for (size_t i = 1; i < size(); ++i) {
    const std::string output = OutputAt(i - 1);
    if (!(OutputAt(i) + "/").starts_with(output + "/")) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "'", InputAt(i - 1), "' and '", InputAt(i), "' would both land on '",
        output, "'; name a folder that holds both, or pass --root"));
  }
  return absl::OkStatus();
}

absl::Status BatchInputs::RefuseOverwrites() const {
  if (!IdOf(options_.out_dir)) return absl::OkStatus();
  std::vector<std::optional<FileId>> inputs;
  inputs.reserve(size());
  for (const File& file : files_) inputs.push_back(IdOf(InputOf(file)));
  std::ranges::sort(inputs);
  std::map<std::optional<FileId>, std::string> linked;
  for (const File& file : files_) {
    if (std::error_code ignored; fs::is_symlink(OutputOf(file), ignored)) {
      linked.emplace(IdOf(OutputOf(file)), OutputOf(file));
    }
  }
  for (const File& file : files_) {
    const std::optional<FileId> output = IdOf(OutputOf(file));
    if (output && linked.contains(output) && linked[output] != OutputOf(file)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the outputs '", linked[output], "' and '",
                       OutputOf(file), "' are one file"));
    }
    if (output && std::ranges::binary_search(inputs, output)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the output '", OutputOf(file),
          "' is one of the inputs; to rewrite those, pass --in-place"));
    }
  }
  return absl::OkStatus();
}

std::string BatchInputs::InputOf(const File& file) const {
  return bases_[file.base].input / file.name;
}

std::string BatchInputs::OutputOf(const File& file) const {
  if (options_.out_dir.empty())
    return fs::path(InputOf(file)).lexically_normal();
  return options_.out_dir /
         (bases_[file.base].output / file.name).lexically_normal();
}

}  // namespace canon::cli
