#include "core/check/copier.h"

#include <algorithm>
#include <utility>

#include "canon/semantics.h"
#include "core/check/semantics.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace canon::check {
namespace {

bool IsConstant(mlir::Operation* op) {
  return op != nullptr && op->getNumOperands() == 0 &&
         op->getNumRegions() == 0 && op->getNumResults() == 1 &&
         op->hasTrait<mlir::OpTrait::ConstantLike>();
}

// A function is not run where it is defined.
bool IsDefinition(mlir::Operation* op) {
  return op->getNumResults() == 0 && IsFunction(op) &&
         llvm::isa<mlir::SymbolOpInterface>(op);
}

llvm::ArrayRef<char> PropertyBytes(mlir::Operation* op) {
  const size_t size = op->getPropertiesStorageSize();
  return {size == 0 ? nullptr : op->getPropertiesStorage().as<const char*>(),
          size};
}

// Linalg adds this attribute as a cache, whenever someone looks at an op.
mlir::DictionaryAttr AttributesOf(mlir::Operation* op) {
  constexpr llvm::StringLiteral kCache = "linalg.memoized_indexing_maps";
  if (!op->getRawDictionaryAttrs().contains(kCache))
    return op->getRawDictionaryAttrs();
  mlir::NamedAttrList attributes(op->getRawDictionaryAttrs());
  attributes.erase(kCache);
  return attributes.getDictionary(op->getContext());
}

// Our own semantics come first, so that a wrong declaration is noticed too.
Effect OwnEffect(mlir::Operation* op, const Semantics* semantics) {
  if (semantics != nullptr) {
    const bool has_memory = llvm::any_of(op->getOperandTypes(),
                                         llvm::IsaPred<mlir::BaseMemRefType>);
    return has_memory || !semantics->needs_memref ? semantics->effect
                                                  : Effect::kNone;
  }
  auto interface = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(op);
  if (!interface)
    return op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>()
               ? Effect::kNone
               : Effect::kWrites;
  llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  Effect strongest = Effect::kNone;
  for (const auto& each : effects) {
    strongest = std::max(
        strongest, llvm::isa<mlir::MemoryEffects::Allocate>(each.getEffect())
                       ? Effect::kAllocates
                   : llvm::isa<mlir::MemoryEffects::Read>(each.getEffect())
                       ? Effect::kReads
                       : Effect::kWrites);
  }
  return strongest;
}

template <typename Range>
bool AreSameValues(llvm::ArrayRef<Variable> copies, Range values) {
  return llvm::all_of_zip(copies, values,
                          [](const Variable& copy, mlir::Value value) {
                            return copy.id == value.getAsOpaquePointer() &&
                                   copy.type == value.getType();
                          });
}

}  // namespace

bool IsFunction(mlir::Operation* op) {
  return op->getNumRegions() > 0 &&
         op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
}

NodePtr Copier::CopyFunction(mlir::Operation* function) {
  visited_ = 0;
  NodePtr& copy = functions_[function];
  if (copy != nullptr && copy->op_name != function->getName()) copy = nullptr;
  return copy = Refresh(function, copy, /*is_root=*/true);
}

NodePtr Copier::CopyOp(mlir::Operation* op) {
  Copier fresh;
  fresh.serials_ = serials_;
  NodePtr copy = fresh.Refresh(op, nullptr, /*is_root=*/false);
  serials_ = fresh.serials_;
  return copy;
}

std::shared_ptr<const Expansion> Copier::Expand(mlir::Operation* op) {
  const auto* interface =
      llvm::dyn_cast_if_present<SemanticsInterface>(op->getDialect());
  if (interface == nullptr || op->getNumRegions() > 0 ||
      op->hasTrait<mlir::OpTrait::IsTerminator>() ||
      llvm::is_contained(op->getOperands(), mlir::Value()) ||
      llvm::is_contained(expanding_, op->getName()))
    return nullptr;
  mlir::Block block;
  for (const mlir::Type type : op->getOperandTypes())
    block.addArgument(type, op->getLoc());
  mlir::OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&block);
  const auto results = interface->Expand(builder, op, block.getArguments());
  if (!results || results->size() != op->getNumResults()) return nullptr;

  Copier inner;
  inner.expanding_ = expanding_;
  inner.expanding_.push_back(op->getName());
  auto expansion = std::make_shared<Expansion>();
  inner.Refresh(block, nullptr, expansion->block);
  for (const mlir::Value each : *results)
    expansion->results.push_back(inner.CopyValue(each));
  return expansion;
}

NodePtr Copier::Find(mlir::Operation* op) const {
  const auto found = entries_.find(op);
  return found == entries_.end() ? nullptr : found->second.node;
}

Variable Copier::CopyValue(mlir::Value value) {
  // A pass may drop an op's operands some time before it erases the op.
  if (!value) return {};
  mlir::Operation* const producer = value.getDefiningOp();
  return {value.getAsOpaquePointer(), value.getType(),
          IsConstant(producer) ? CopyConstant(producer) : nullptr, producer};
}

void Copier::NoteModified(mlir::Operation* op) {
  if (const auto found = entries_.find(op); found != entries_.end())
    found->second.properties.clear();
}

bool Copier::HasSameContent(const Entry& entry, mlir::Operation* op) const {
  const Node& node = *entry.node;
  return node.op_name == op->getName() &&
         (node.attributes == op->getRawDictionaryAttrs() ||
          node.attributes == AttributesOf(op)) &&
         AreSameValues(node.results, op->getResults()) &&
         (PropertyBytes(op) == llvm::ArrayRef(entry.properties) ||
          node.properties == op->getPropertiesAsAttribute());
}

bool Copier::HasSameValues(const Node& node, mlir::Operation* op) {
  return llvm::equal(node.successors, op->getSuccessors()) &&
         llvm::all_of_zip(node.operands, op->getOperands(),
                          [this](const Variable& copy, mlir::Value value) {
                            if (copy.constant != nullptr || !value)
                              return AreSame(copy, CopyValue(value));
                            return copy.id == value.getAsOpaquePointer() &&
                                   copy.type == value.getType();
                          });
}

NodePtr Copier::CopyConstant(mlir::Operation* op) {
  const auto found = entries_.find(op);
  if (found != entries_.end() && HasSameContent(found->second, op))
    return found->second.node;
  NodePtr copy = Refresh(op, nullptr, /*is_root=*/false);
  entries_[op].block = nullptr;
  return copy;
}

NodePtr Copier::Refresh(mlir::Operation* op, const NodePtr& last,
                        bool is_root) {
  ++visited_;
  const size_t regions = is_root || !IsFunction(op) ? op->getNumRegions() : 0;
  bool is_same = last != nullptr && last->regions.size() == regions &&
                 (is_root || HasSameContent(entries_.find(op)->second, op)) &&
                 HasSameValues(*last, op);

  std::vector<Region> bodies(regions);
  llvm::SmallVector<std::pair<Block*, const Block*>> unchanged;
  for (size_t index = 0; index < regions; ++index) {
    llvm::DenseMap<const void*, const Block*> old_blocks;
    const Region* old = last != nullptr && index < last->regions.size()
                            ? &last->regions[index]
                            : nullptr;
    mlir::Region& region = op->getRegion(index);
    bodies[index].resize(region.getBlocks().size());
    is_same = is_same &&
              llvm::equal(*old, region, [](const Block& a, mlir::Block& b) {
                return a.id == &b;
              });
    if (old != nullptr && !is_same) {
      for (const Block& each : *old) old_blocks[each.id] = &each;
    }
    const bool is_aligned = is_same;
    for (auto [number, block] : llvm::enumerate(region)) {
      const Block* before =
          is_aligned ? &(*old)[number] : old_blocks.lookup(&block);
      if (Refresh(block, before, bodies[index][number])) {
        is_same = false;
      } else {
        unchanged.emplace_back(&bodies[index][number], before);
      }
    }
  }
  if (is_same) return last;
  for (const auto& [copy, before] : unchanged) *copy = *before;

  Node node = {.op_name = op->getName(),
               .location = op->getLoc(),
               .properties = op->getPropertiesAsAttribute(),
               .attributes = AttributesOf(op),
               .successors = {op->successor_begin(), op->successor_end()},
               .regions = std::move(bodies),
               .semantics = FindSemantics(op->getName().getStringRef()),
               .is_terminator = op->hasTrait<mlir::OpTrait::IsTerminator>() ||
                                op->hasSuccessors(),
               .is_call = llvm::isa<mlir::CallOpInterface>(op),
               .serial = last != nullptr ? last->serial : ++serials_,
               .op = op};
  for (const mlir::Value each : op->getOperands())
    node.operands.push_back(CopyValue(each));
  for (const mlir::Value each : op->getResults())
    node.results.push_back({each.getAsOpaquePointer(), each.getType()});
  // Weights that we do not read are some tensor, as any unknown op's result is.
  if (IsConstant(op) &&
      llvm::isa_and_present<mlir::DenseResourceElementsAttr>(node.FindValue()))
    node.semantics = nullptr;
  if (node.semantics == nullptr) node.expansion = Expand(op);
  if (node.expansion != nullptr) {
    node.semantics = &SemanticsOfExpansions();
    for (const NodePtr& each : node.expansion->block.ops)
      node.effect = std::max(node.effect, each->effect);
  }
  // A terminator that only hands back its operands needs no declared effects.
  if (!node.is_terminator || node.semantics != nullptr)
    node.effect = std::max(node.effect, OwnEffect(op, node.semantics));
  for (const Region& region : node.regions) {
    for (const Block& block : region) {
      for (const NodePtr& each : block.ops)
        node.effect = std::max(node.effect, each->effect);
    }
  }
  auto copy = std::make_shared<const Node>(std::move(node));
  if (!is_root) {
    Entry& entry = entries_[op];
    entry.node = copy;
    entry.properties = llvm::to_vector<32>(PropertyBytes(op));
  }
  return copy;
}

bool Copier::Refresh(mlir::Block& block, const Block* last, Block& copy) {
  bool is_same =
      last != nullptr && AreSameValues(last->arguments, block.getArguments());
  size_t count = 0;
  size_t next = 0;  // An op that was before this place has been moved.
  for (mlir::Operation& op : block) {
    if (IsConstant(&op) || IsDefinition(&op)) continue;
    const auto found = entries_.find(&op);
    NodePtr before;
    if (last != nullptr && found != entries_.end()) {
      const Entry& entry = found->second;
      if (entry.block == &block && entry.position >= next &&
          entry.position < last->ops.size() &&
          last->ops[entry.position] == entry.node) {
        before = entry.node;
        next = entry.position + 1;
      }
    }
    NodePtr after = Refresh(&op, before, /*is_root=*/false);
    if (is_same && (count == last->ops.size() || after != last->ops[count])) {
      is_same = false;
      copy.ops.assign(last->ops.begin(),
                      last->ops.begin() + static_cast<ptrdiff_t>(count));
    }
    if (!is_same) {
      Entry& entry = entries_[&op];
      entry.block = &block;
      entry.position = count;
      copy.ops.push_back(std::move(after));
    }
    ++count;
  }
  if (is_same && count == last->ops.size()) return false;
  if (is_same)
    copy.ops.assign(last->ops.begin(),
                    last->ops.begin() + static_cast<ptrdiff_t>(count));
  copy.id = &block;
  for (const mlir::Value each : block.getArguments())
    copy.arguments.push_back(CopyValue(each));
  return true;
}

}  // namespace canon::check
