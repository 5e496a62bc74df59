#include "core/patterns/catalog.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
#include "core/patterns/pattern_set.h"
#include "mlir/IR/DialectRegistry.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr int kMaxPageSize = 1000;
constexpr size_t kMaxSuggestions = 3;

// An error travels in a gRPC header, which must stay small.
constexpr size_t kMaxQuotedEntryBytes = 300;

}  // namespace

Catalog::Catalog(const mlir::DialectRegistry& registry) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  const PatternSet set(context);

  for (const auto& [op, patterns] :
       set.frozen().getOpSpecificNativePatterns()) {
    for (const mlir::Pattern* pattern : patterns) {
      Add(set.Info(*pattern), op.getStringRef());
    }
  }
  for (const mlir::Pattern& pattern :
       set.frozen().getMatchAnyOpNativePatterns()) {
    Add(set.Info(pattern), /*op=*/"");
  }
  for (const mlir::RegisteredOperationName op :
       context.getRegisteredOperations()) {
    valid_entries_.insert((kOpPrefix + op.getStringRef()).str());
    valid_entries_.insert((kFoldPrefix + op.getStringRef()).str());
  }
  for (const llvm::StringRef dialect : registry.getDialectNames()) {
    valid_entries_.insert((kDialectPrefix + dialect).str());
  }
}

void Catalog::Add(const PatternInfo& pattern, llvm::StringRef op) {
  uses_by_name_[pattern.name].push_back({pattern, ToUtf8(op)});
  valid_entries_.insert({pattern.name, FamilyName(pattern.name).str()});
  if (!op.empty() && pattern.name == FamilyName(pattern.name)) {
    valid_entries_.insert(pattern.name + "@" + op.str());
  }
  valid_entries_.insert(pattern.labels.begin(), pattern.labels.end());
  if (!pattern.full_name.empty()) valid_entries_.insert(pattern.full_name);
}

absl::Status Catalog::Check(llvm::StringRef option,
                            llvm::ArrayRef<std::string> entries,
                            Folds folds) const {
  for (const std::string& entry : entries) {
    const std::string quoted =
        CutBetweenCharacters(entry, kMaxQuotedEntryBytes).str();
    const std::string problem = absl::StrCat(option.str(), ": '", quoted, "' ");
    if (folds == Folds::kRefused && entry.starts_with(kFoldPrefix)) {
      return absl::InvalidArgumentError(
          problem + "names a folder, and only disable-patterns takes those");
    }
    if (!valid_entries_.contains(entry)) {
      return absl::InvalidArgumentError(absl::StrCat(
          problem, "matches nothing in any dialect; the nearest names are '",
          absl::StrJoin(Nearest(quoted), "', '"), "'"));
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> Catalog::Nearest(llvm::StringRef entry) const {
  // A name that contains the entry ranks above one that merely resembles it.
  std::vector<std::tuple<bool, unsigned, llvm::StringRef>> ranked;
  ranked.reserve(valid_entries_.size());
  for (const llvm::StringRef candidate : valid_entries_) {
    ranked.emplace_back(!candidate.contains_insensitive(entry),
                        candidate.edit_distance_insensitive(entry), candidate);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (const auto& [unrelated, distance, candidate] :
       llvm::ArrayRef(ranked).take_front(kMaxSuggestions)) {
    nearest.push_back(candidate.str());
  }
  return nearest;
}

absl::StatusOr<v1::ListPatternsResponse> Catalog::List(
    const v1::ListPatternsRequest& request) const {
  const std::vector<std::string> entries(request.filter().begin(),
                                         request.filter().end());
  CANON_RETURN_IF_ERROR(Check("filter", entries, Folds::kRefused));
  if (request.page_size() < 0) {
    return absl::InvalidArgumentError("page_size must not be negative");
  }
  const int page_size = request.page_size() == 0
                            ? kMaxPageSize
                            : std::min(request.page_size(), kMaxPageSize);
  const Filter filter = {.enabled = Selection(entries), .disabled = {}};

  v1::ListPatternsResponse response;
  for (const auto& [name, uses] :
       llvm::make_range(uses_by_name_.lower_bound(request.page_token()),
                        uses_by_name_.end())) {
    if (llvm::none_of(uses, [&](const Use& use) {
          return filter.AllowsPattern(use.pattern, use.op);
        })) {
      continue;
    }
    if (response.patterns_size() == page_size) {
      response.set_next_page_token(name);
      break;
    }
    std::set<std::string> ops;
    std::set<std::string> dialects;
    for (const Use& use : uses) {
      if (!use.op.empty()) ops.insert(use.op);
      dialects.insert(use.pattern.dialect);
    }
    const PatternInfo& info = uses.front().pattern;
    v1::Pattern& pattern = *response.add_patterns();
    pattern.set_name(name);
    pattern.set_full_name(info.full_name);
    pattern.mutable_labels()->Add(info.labels.begin(), info.labels.end());
    pattern.mutable_ops()->Add(ops.begin(), ops.end());
    pattern.mutable_dialects()->Add(dialects.begin(), dialects.end());
    pattern.set_benefit(info.benefit);
  }
  return response;
}

}  // namespace canon
