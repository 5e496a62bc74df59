#include "core/passes/pattern_names.h"

#include "core/ir/utf8.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace canon {

void PatternNames::Use(const mlir::FrozenRewritePatternSet* patterns,
                       llvm::StringRef pass) {
  patterns_ = patterns;
  pass_ = pass.substr(pass.rfind('/') + 1).str();
  by_address_.clear();
}

std::string PatternNames::NameOf(const mlir::Pattern& pattern) const {
  const std::optional<mlir::OperationName> root = pattern.getRootKind();
  const llvm::StringRef owner = root ? root->getStringRef() : "any";
  if (!pattern.getDebugName().empty()) {
    const std::string name =
        ShortName(pattern.getDebugName(), owner, /*unnamed_ordinal=*/0);
    return root ? name : FamilyName(name).str();
  }
  int ordinal = 1;
  if (patterns_ != nullptr && root) {
    for (const mlir::Pattern* other :
         patterns_->getOpSpecificNativePatterns().lookup(*root)) {
      if (other == &pattern) break;
      if (other->getDebugName().empty()) ++ordinal;
    }
  }
  return pass_ + (ordinal > 1 ? std::to_string(ordinal) : "") + "@" +
         owner.str();
}

const PatternInfo& PatternNames::Of(const mlir::Pattern& pattern) {
  const PatternInfo*& known = by_address_[&pattern];
  // Without a driver, nothing says when a set of patterns goes away.
  if (known != nullptr && patterns_ != nullptr) return *known;
  const auto [entry, is_new] =
      by_names_.try_emplace({NameOf(pattern), pattern.getDebugName().str()});
  PatternInfo& info = entry->second;
  if (is_new) {
    const auto& [name, full_name] = entry->first;
    // The top bit keeps it apart from the indices of a PatternSet.
    info.index =
        static_cast<uint32_t>(llvm::xxh3_64bits(name + full_name)) | 1U << 31;
    info.name = ToUtf8(name);
    info.full_name = ToUtf8(full_name);
    llvm::append_range(info.labels,
                       llvm::map_range(pattern.getDebugLabels(), ToUtf8));
    info.benefit = pattern.getBenefit().getBenefit();
    info.is_for_every_op = IsForEveryOp(pattern);
  }
  return *(known = &info);
}

}  // namespace canon
