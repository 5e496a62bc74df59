#include "client/cli/commands/named_files.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/utf8.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

constexpr char kTreeFlag[] = "--mlir-print-ir-tree-dir=";

// Returns the comma-separated values that follow each `key` in `text`.
std::vector<std::string> ValuesAfter(absl::string_view key,
                                     absl::string_view text) {
  std::vector<std::string> values;
  for (size_t at = text.find(key); at != text.npos; at = text.find(key)) {
    text.remove_prefix(at + key.size());
    const absl::string_view list = text.substr(0, text.find_first_of(" }\n"));
    for (const absl::string_view each : absl::StrSplit(list, ','))
      values.emplace_back(each);
  }
  return values;
}

bool CanTravel(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         MaskInvalidUtf8(path) == path;
}

bool IsInFolder(const std::string& path, const std::filesystem::path& folder) {
  const std::filesystem::path rest =
      std::filesystem::path(path).lexically_relative(folder);
  return !rest.empty() && std::ranges::count(rest, "..") == 0;
}

}  // namespace

std::vector<std::string> FilesReadBy(const std::string& name,
                                     absl::string_view text) {
  std::vector<std::string> paths;
  if (name == "transform-preload-library") {
    paths = ValuesAfter("transform-library-paths=", text);
  } else if (absl::ConsumePrefix(&text, "--irdl-file=")) {
    paths.emplace_back(text);
  }
  if (!std::ranges::all_of(paths, CanTravel)) paths.clear();
  return paths;
}

std::optional<std::string> PathWrittenBy(absl::string_view flag) {
  for (const char* prefix : {"--log-actions-to=", "--profile-actions-to=",
                             kTreeFlag, "--mlir-generate-reproducer=",
                             "--mlir-pass-pipeline-crash-reproducer="}) {
    if (absl::ConsumePrefix(&flag, prefix) && flag != kStandardStream)
      return std::string(flag);
  }
  return std::nullopt;
}

absl::Status AttachNamedFiles(const std::vector<std::string>& paths,
                              v1::CanonicalizeRequest& request) {
  for (const std::string& path : paths) {
    v1::File& file = *request.add_files();
    file.set_path(path);
    CANON_ASSIGN_OR_RETURN(*file.mutable_contents(), ReadInput(path));
  }
  return absl::OkStatus();
}

absl::Status WriteNamedFiles(const v1::CanonicalizeRequest& request,
                             const v1::CanonicalizeResponse& response) {
  for (const v1::File& file : response.files()) {
    const auto flag =
        std::ranges::find_if(request.flags(), [&](const std::string& each) {
          const std::optional<std::string> named = PathWrittenBy(each);
          return named &&
                 (each.starts_with(kTreeFlag) ? IsInFolder(file.path(), *named)
                                              : file.path() == *named);
        });
    if (flag == request.flags().end()) {
      return absl::InvalidArgumentError("a pass has written '" + file.path() +
                                        "', which no flag of mlir-opt names");
    }
    if (std::error_code ignored; flag->starts_with(kTreeFlag)) {
      // If this fails, so does the write, which says why.
      std::filesystem::create_directories(
          std::filesystem::path(file.path()).parent_path(), ignored);
    }
    CANON_RETURN_IF_ERROR(WriteOutput(file.path(), file.contents()));
  }
  return absl::OkStatus();
}

}  // namespace canon::cli
