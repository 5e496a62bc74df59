// The edits that take out weights, names and annotations.

#include <string>

#include "core/reduce/edits.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/SymbolTable.h"

namespace canon {
namespace {

// A list of up to this many integers is a shape or the like, and no weight.
constexpr int64_t kMaxPlainElements = 16;
constexpr llvm::StringLiteral kZeros = "zeros";

// `replace` returns null for an attribute that is no site.
Edits ReplaceAttributes(mlir::Operation* root,
                        const std::function<std::function<mlir::Attribute()>(
                            mlir::Operation*, mlir::NamedAttribute)>& replace) {
  Edits edits;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
      if (const auto make = replace(op, attribute))
        edits.emplace_back([=] { op->setAttr(attribute.getName(), make()); });
    }
  });
  return edits;
}

Edits ReplaceElements(mlir::Operation* root,
                      bool (*is_site)(mlir::ElementsAttr),
                      mlir::Attribute (*replace)(mlir::ElementsAttr)) {
  return ReplaceAttributes(
      root,
      [=](mlir::Operation*,
          mlir::NamedAttribute attribute) -> std::function<mlir::Attribute()> {
        const auto elements =
            llvm::dyn_cast<mlir::ElementsAttr>(attribute.getValue());
        if (!elements || !is_site(elements)) return nullptr;
        return [=] { return replace(elements); };
      });
}

bool HasNumbers(mlir::ElementsAttr elements) {
  return elements.getElementType().isIntOrIndexOrFloat() &&
         elements.getShapedType().hasStaticShape();
}

bool MayBecomeSplat(mlir::ElementsAttr elements) {
  return HasNumbers(elements) &&
         !(llvm::isa<mlir::DenseElementsAttr>(elements) &&
           (elements.isSplat() || elements.empty()));
}

bool IsWeight(mlir::ElementsAttr elements) {
  if (auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(elements))
    return !resource.getRawHandle().getKey().starts_with(kZeros) ||
           llvm::any_of(resource.getData(), [](char c) { return c != 0; });
  return HasNumbers(elements) && !elements.isSplat() &&
         (elements.getElementType().isFloat() ||
          elements.getNumElements() > kMaxPlainElements);
}

mlir::Attribute Number(mlir::Type type, int value) {
  if (type.isFloat()) return mlir::FloatAttr::get(type, value);
  return mlir::IntegerAttr::get(
      type, llvm::APInt(64, value).zextOrTrunc(
                type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
}

mlir::Attribute Ones(mlir::ElementsAttr elements) {
  return mlir::DenseElementsAttr::get(elements.getShapedType(),
                                      Number(elements.getElementType(), 1));
}

mlir::Attribute Filler(mlir::ElementsAttr elements) {
  const mlir::ShapedType type = elements.getShapedType();
  if (auto resource =
          llvm::dyn_cast<mlir::DenseResourceElementsAttr>(elements)) {
    const std::vector<char> zeros(resource.getData().size());
    return mlir::DenseResourceElementsAttr::get(
        type, kZeros,
        mlir::HeapAsmResourceBlob::allocateAndCopyWithAlign(zeros,
                                                            alignof(uint64_t)));
  }
  constexpr int kPeriod = 7;
  llvm::SmallVector<mlir::Attribute> numbers;
  for (int64_t position = 0; position < type.getNumElements(); ++position)
    numbers.push_back(position < kPeriod ? Number(type.getElementType(),
                                                  static_cast<int>(position))
                                         : numbers[position - kPeriod]);
  return mlir::DenseElementsAttr::get(type, numbers);
}

}  // namespace

Edits EraseAttributes(mlir::Operation* root) {
  Edits edits;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    for (const mlir::NamedAttribute attribute : op->getDiscardableAttrs())
      edits.emplace_back(
          [=] { op->removeDiscardableAttr(attribute.getName()); });
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
    if (function && function.getArgAttrsAttr())
      edits.emplace_back([=]() mutable { function.removeArgAttrsAttr(); });
    if (function && function.getResAttrsAttr())
      edits.emplace_back([=]() mutable { function.removeResAttrsAttr(); });
  });
  return edits;
}

Edits WeightsToSplats(mlir::Operation* root) {
  return ReplaceElements(root, MayBecomeSplat, Ones);
}

Edits WeightsToFiller(mlir::Operation* root) {
  return ReplaceElements(root, IsWeight, Filler);
}

Edits RenameSymbols(mlir::Operation* root) {
  Edits edits;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolOpInterface symbol) {
    if (!symbol->hasAttrOfType<mlir::StringAttr>(
            mlir::SymbolTable::getSymbolAttrName()))
      return;
    const std::string name =
        (llvm::isa<mlir::FunctionOpInterface>(*symbol) ? "f" : "s") +
        std::to_string(edits.size());
    edits.emplace_back([=]() mutable {
      const auto renamed = mlir::StringAttr::get(root->getContext(), name);
      if (symbol == root ||
          mlir::succeeded(
              mlir::SymbolTable::replaceAllSymbolUses(symbol, renamed, root)))
        symbol.setName(renamed);
    });
  });
  return edits;
}

Edits EmptyStrings(mlir::Operation* root) {
  return ReplaceAttributes(
      root,
      [](mlir::Operation* op,
         mlir::NamedAttribute attribute) -> std::function<mlir::Attribute()> {
        const auto text =
            llvm::dyn_cast<mlir::StringAttr>(attribute.getValue());
        if (!text || text.empty() ||
            attribute.getName().getValue().starts_with("sym_"))
          return nullptr;
        return [=] { return mlir::StringAttr::get(op->getContext(), ""); };
      });
}

}  // namespace canon
