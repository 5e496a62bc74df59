#include "core/ir/nesting.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "mlir/IR/Operation.h"

namespace canon {
namespace {

// This is far quicker than lexing the text, and settles nearly every input.
bool HasMoreBracesThan(llvm::StringRef text, int limit) {
  size_t at = text.find('{');
  for (; limit > 0 && at != llvm::StringRef::npos; --limit) {
    at = text.find('{', at + 1);
  }
  return at != llvm::StringRef::npos;
}

}  // namespace

bool NestsDeeperThan(llvm::StringRef text, int limit) {
  if (!HasMoreBracesThan(text, limit)) return false;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') {
      if (++depth > limit) return true;
    } else if (text[at] == '}') {
      depth = std::max(depth - 1, 0);
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n';
           ++at) {
        if (text[at] == '\\') ++at;
      }
    } else if (text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    }
  }
  return false;
}

bool NestsDeeperThan(mlir::Operation* root, int limit) {
  std::vector<std::pair<mlir::Operation*, int>> pending = {{root, 0}};
  while (!pending.empty()) {
    const auto [op, depth] = pending.back();
    pending.pop_back();
    if (depth > limit) return true;
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Operation& child : region.getOps()) {
        if (child.getNumRegions() > 0) pending.emplace_back(&child, depth + 1);
      }
    }
  }
  return false;
}

}  // namespace canon
