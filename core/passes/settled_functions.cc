#include "core/passes/settled_functions.h"

#include <utility>
#include <vector>
#include "core/parallel/functions.h"
#include "llvm/ADT/DenseSet.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace canon {
namespace {

// It covers all that a pattern sees but locations, down to the order of each
// value's uses. MLIR's own lacks that order, and takes far longer.
class Fingerprint {
 public:
  uint64_t value() const { return value_; }

  void AddOp(mlir::Operation* op) {
    Add(op);
    Add(op->getName().getAsOpaquePointer());
    Add(op->getRawDictionaryAttrs().getAsOpaquePointer());
    if (op->getPropertiesStorageSize() != 0) Add(op->hashProperties());
    for (const mlir::Value operand : op->getOperands())
      Add(operand.getAsOpaquePointer());
    for (const mlir::Value result : op->getResults()) AddValue(result);
    for (const mlir::Block* successor : op->getSuccessors()) Add(successor);
  }

  void AddTree(mlir::Operation* op) {
    AddOp(op);
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Block& block : region) {
        Add(&block);
        for (const mlir::BlockOperand& use : block.getUses()) Add(&use);
        for (const mlir::Value argument : block.getArguments())
          AddValue(argument);
        for (mlir::Operation& inner : block) AddTree(&inner);
      }
      Add(&region);
    }
  }

 private:
  void AddValue(mlir::Value value) {
    Add(value.getType().getAsOpaquePointer());
    for (const mlir::OpOperand& use : value.getUses()) Add(&use);
  }

  void Add(const void* address) { Add(reinterpret_cast<uintptr_t>(address)); }
  void Add(uint64_t word) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    value_ = (value_ ^ word) * kOdd;
    value_ ^= value_ >> 32;
  }

  uint64_t value_ = 0;
};

bool IsFunction(mlir::Operation* op) {
  return llvm::isa<mlir::FunctionOpInterface>(op) && op->getNumRegions() == 1;
}

uint64_t FingerprintOf(mlir::Operation* function) {
  Fingerprint fingerprint;
  fingerprint.AddTree(function);
  return fingerprint.value();
}

}  // namespace

void SettledFunctions::BeforeOtherPass(mlir::Operation* op) {
  may_be_outdated_ = true;
  // A pass on the module may change the symbols around a root that is a
  // function, and that root's fingerprint would not show it.
  if (op != root_ && !is_root_module_) fingerprints_.clear();
}

void SettledFunctions::Hide(mlir::Operation* root, PatternSet& patterns,
                            const std::string& options) {
  const auto module = llvm::dyn_cast<mlir::ModuleOp>(root);
  Fingerprint symbols;
  if (IsFunction(root)) {
    functions_ = {root};
  } else if (module && HasIndependentOps(module, patterns)) {
    symbols.AddOp(module);
    for (mlir::Operation* op : TopLevelOps(module)) {
      IsFunction(op) ? symbols.AddOp(functions_.emplace_back(op))
                     : symbols.AddTree(op);
    }
  }
  if (root != root_ || options != options_ || symbols.value() != symbols_)
    fingerprints_.clear();
  root_ = root;
  is_root_module_ = module != nullptr;
  options_ = options;
  symbols_ = symbols.value();

  bodies_ = std::vector<mlir::Region>(functions_.size());
  for (auto [function, body] : llvm::zip(functions_, bodies_)) {
    const auto known = fingerprints_.find(function);
    if (known == fingerprints_.end()) continue;
    if (may_be_outdated_ && known->second != FingerprintOf(function)) {
      fingerprints_.erase(known);
    } else {
      body.takeBody(function->getRegion(0));
    }
  }
  may_be_outdated_ = false;
}

void SettledFunctions::Restore(bool has_settled) {
  if (functions_.empty()) return;
  // A pattern may have erased a function, against the rules.
  const llvm::DenseSet<mlir::Operation*> left(
      llvm::from_range, is_root_module_
                            ? TopLevelOps(llvm::cast<mlir::ModuleOp>(root_))
                            : functions_);
  // An op without an id would get one at the start of the next pass.
  const auto has_ids = [this](mlir::Operation* function) {
    return !function
                ->walk([this](mlir::Operation* op) {
                  return ids_.Find(op) ? mlir::WalkResult::advance()
                                       : mlir::WalkResult::interrupt();
                })
                .wasInterrupted();
  };
  for (auto [function, body] : llvm::zip(functions_, bodies_)) {
    if (!left.contains(function)) continue;
    if (!body.empty()) {
      function->getRegion(0).takeBody(body);
    } else if (has_settled && has_ids(function)) {
      fingerprints_[function] = FingerprintOf(function);
    }
  }
  functions_.clear();
  bodies_.clear();
}

}  // namespace canon
