#include "core/ir/load_order.h"

#include "core/ir/lexing.h"
#include "core/ir/walk.h"
#include "llvm/ADT/STLExtras.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/Operation.h"

namespace canon {
namespace {

llvm::StringRef DialectPrefix(llvm::StringRef name) {
  const size_t dot = name.find('.');
  return dot == llvm::StringRef::npos ? "" : name.take_front(dot);
}

}  // namespace

std::optional<DialectLoadOrder> GuessLoadOrder(
    llvm::StringRef text, const mlir::DialectRegistry& registry) {
  DialectLoadOrder load_order;
  const auto mention = [&](llvm::StringRef dialect) {
    if (!dialect.empty() && dialect != "builtin" &&
        !llvm::is_contained(load_order, dialect) &&
        registry.getDialectAllocator(dialect)) {
      load_order.push_back(dialect.str());
    }
  };

  for (llvm::StringRef rest = text; !rest.empty();) {
    const char first = rest.front();
    if (IsNameChar(first)) {
      const llvm::StringRef name = LeadingName(rest);
      rest = rest.substr(name.size());
      if (name == "dense_resource" ||
          (name.ends_with("struct") && rest.starts_with("<\""))) {
        return std::nullopt;
      }
      mention(DialectPrefix(name));
      continue;
    }
    rest = rest.drop_front();
    if (first == '/' && rest.starts_with("/")) {
      rest = rest.substr(rest.find('\n'));
    } else if (first == '"') {
      // A string names a dialect only as a generic op or an attribute's key.
      const llvm::StringRef body = TakeStringBody(rest);
      if (rest.ltrim().starts_with("(") || rest.ltrim(' ').starts_with("=")) {
        mention(DialectPrefix(body));
      }
    } else if (first == '%' || first == '@' || first == '^') {
      rest = rest.substr(LeadingName(rest).size());
    } else if (first == '!' || first == '#') {
      // `!llvm<...>` has no dot. `!llvm.ptr` is seen in the next round.
      const llvm::StringRef name = LeadingName(rest);
      if (rest.substr(name.size()).starts_with("<")) mention(name);
    } else if (first == '{' && rest.starts_with("-#")) {
      return std::nullopt;
    }
  }
  return load_order;
}

DialectUsage FindDialectUsage(mlir::Operation* root) {
  DialectUsage usage;
  auto& used = usage.dialects;

  mlir::AttrTypeWalker walker;
  walker.addWalk([&](mlir::Type type) {
    used.insert(&type.getDialect());
    usage.has_mutable |= type.hasTrait<mlir::TypeTrait::IsMutable>();
    usage.has_opaque |= llvm::isa<mlir::OpaqueType>(type);
  });
  walker.addWalk([&](mlir::Attribute attribute) {
    used.insert(&attribute.getDialect());
    usage.has_mutable |= attribute.hasTrait<mlir::AttributeTrait::IsMutable>();
    usage.has_opaque |= llvm::isa<mlir::OpaqueAttr>(attribute);
    if (auto dictionary = llvm::dyn_cast<mlir::DictionaryAttr>(attribute)) {
      for (const mlir::NamedAttribute& entry : dictionary) {
        used.insert(entry.getNameDialect());
      }
    }
  });

  root->walk([&](mlir::Operation* op) {
    used.insert(op->getDialect());
    WalkOwnAttributesAndTypes(op, walker);
  });
  used.erase(nullptr);
  return usage;
}

bool ConfirmLoadOrder(mlir::Operation* root,
                      const DialectLoadOrder& load_order) {
  const DialectUsage usage = FindDialectUsage(root);
  return !usage.has_mutable &&
         llvm::all_of(load_order, [&](llvm::StringRef dialect) {
           return usage.dialects.contains(
               root->getContext()->getLoadedDialect(dialect));
         });
}

}  // namespace canon
