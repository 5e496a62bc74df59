#include "core/query/reruns.h"

#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "core/ir/input_name.h"
#include "core/trace/step_names.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"

namespace canon {
namespace {

// Each part has its length before it, so no two lists give the same key.
void AppendPart(llvm::StringRef part, std::string& key) {
  absl::StrAppend(&key, part.size(), ":", part.str());
}

std::string PathOf(const v1::RunInfo& run) {
  return std::filesystem::path(run.input_name()).lexically_normal();
}

std::string PipelineAndLabels(const v1::RunInfo& run) {
  std::string text = run.pass_pipeline();
  std::erase(text, ' ');
  llvm::StringRef pipeline = text;
  if (pipeline.consume_front("builtin.module(")) pipeline.consume_back(")");
  std::string key;
  AppendPart(pipeline.empty() ? llvm::StringRef(kCanonicalizePass) : pipeline,
             key);
  for (const auto& [label, value] : std::map<std::string, std::string>(
           run.labels().begin(), run.labels().end())) {
    AppendPart(label, key);
    AppendPart(value, key);
  }
  return key;
}

// An older run has no digest, and must not pass for another.
const std::string& ContentsOf(const v1::RunInfo& run) {
  return run.input_digest().empty() ? run.run_id() : run.input_digest();
}

}  // namespace

bool IsNameless(const v1::RunInfo& run) {
  return run.input_name() == kStandardInputName;
}

std::string IdentityOf(const v1::RunInfo& run) {
  std::string key;
  AppendPart(PathOf(run), key);
  if (IsNameless(run)) AppendPart(ContentsOf(run), key);
  return key + PipelineAndLabels(run);
}

bool Reruns::IsReplaced(const v1::RunInfo& run) {
  if (run.labels().empty()) return false;
  bool is_replaced =
      !identities_.insert(llvm::xxh3_64bits(IdentityOf(run))).second;

  std::string rest = PipelineAndLabels(run);
  AppendPart(ContentsOf(run), rest);
  const auto hash = [&rest](llvm::StringRef path) {
    return llvm::xxh3_64bits(rest + path.str());
  };
  const std::string normal = PathOf(run);
  llvm::StringRef path = normal;
  if (!path.starts_with('/')) {
    while (path.consume_front("../")) {
    }
    relative_paths_.insert(hash(path));
    return is_replaced || ends_of_absolute_paths_.contains(hash(path));
  }
  while (!(path = path.split('/').second).empty()) {
    ends_of_absolute_paths_.insert(hash(path));
    is_replaced |= relative_paths_.contains(hash(path));
  }
  return is_replaced;
}

}  // namespace canon
