#include "core/check/machine.h"

#include <memory>
#include <utility>

#include "core/check/instruction.h"
#include "core/check/semantics.h"
#include "llvm/Support/SaveAndRestore.h"

namespace canon::check {
namespace {

// Exchanges two values for as long as it lives. Saving one would copy it.
template <typename T>
class ScopedSwap {
 public:
  ScopedSwap(T& a, T& b) : a_(a), b_(b) { a_.swap(b_); }
  ScopedSwap(const ScopedSwap&) = delete;
  ScopedSwap& operator=(const ScopedSwap&) = delete;
  ~ScopedSwap() { a_.swap(b_); }

 private:
  T& a_;
  T& b_;
};

}  // namespace

bool Path::Decide(const Term& truth) {
  if (const auto known = made.find(truth.hash()); known != made.end())
    return known->second;
  if (made.size() == choices.size()) choices.push_back(true);
  const bool choice = choices[made.size()];
  condition = condition & (choice ? truth : ~truth);
  return made[truth.hash()] = choice;
}

bool Path::Next() {
  while (!choices.empty() && !choices.back()) choices.pop_back();
  if (choices.empty()) return false;
  choices.back() = false;
  made.clear();
  condition = Term(true);
  return true;
}

bool Machine::Require(const Term& truth) {
  if (truth.is_false()) Stop(Status::kUndefined);
  if (ok()) undefined_ = undefined_ | ~truth;
  return ok();
}

bool Machine::Require(bool truth, const Wish& wish) {
  if (!truth && ok()) wish_ = wish;
  return Require(Term(truth));
}

bool Machine::Decide(const Scalar& truth) {
  constexpr size_t kMaxChoices = 8;
  if (!Require(~truth.poison)) return false;
  if (truth.bits.is_known()) return truth.bits.is_true();
  if (options_.path->made.size() == kMaxChoices) GiveUp();
  return ok() && options_.path->Decide(truth.bits);
}

bool Machine::Spend(int64_t fuel) {
  if (fuel > fuel_) Stop(Status::kOutOfFuel);
  if (!ok()) return false;
  fuel_ -= fuel;
  spent_ += fuel;
  return true;
}

Elements Machine::Meter(Elements elements, unsigned width) {
  return [this, elements = std::move(elements), width](Index index) {
    constexpr int kMaxDepth = 400;
    const llvm::SaveAndRestore nested(depth_, depth_ + 1);
    if (depth_ > kMaxDepth) Stop(Status::kOutOfFuel);
    Scalar element = Spend() ? elements(index) : Scalar();
    return ok() && element.bits.width() == width
               ? element
               : (GiveUp(), Scalar::Poison(width));
  };
}

Value Machine::ValueOf(const Variable& variable) {
  if (variable.constant != nullptr) {
    const Node& constant = *variable.constant;
    if (!constants_.contains(&constant)) {
      // The id of an erased constant may belong to another value by now.
      const void* const id = constant.results[0].id;
      const bool is_taken = environment_.contains(id);
      Value other = environment_.lookup(id);
      const llvm::SaveAndRestore user(last_op_);
      Execute(constant);
      constants_[&constant] = std::exchange(environment_[id], std::move(other));
      if (!is_taken) environment_.erase(id);
    }
    return constants_[&constant];
  }
  const auto found = environment_.find(variable.id);
  if (found != environment_.end()) return found->second;
  GiveUp();  // A graph region may use a value before its definition.
  return {};
}

// A result that contradicts its type is undefined, as that of a wrong cast is.
void Machine::Conform(Value& value, mlir::Type type) {
  const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
  if (llvm::isa<mlir::BaseMemRefType>(type) != (value.view() != nullptr) ||
      (value.rank() == 0 && value.view() == nullptr &&
       value.scalar().bits.width() != WidthOf(type)))
    return GiveUp();
  if (!shaped || !shaped.hasRank()) return;
  if (!Require(value.rank() == shaped.getRank(),
               {value.rank(), shaped.getRank()}))
    return;
  const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  for (const auto [dim, size] : llvm::enumerate(value.shape())) {
    if (shaped.isDynamicDim(dim)) continue;
    const int64_t wanted =
        shaped.getDimSize(dim) *
        (vector && vector.getScalableDims()[dim] ? inputs_.vscale() : 1);
    Require(size == wanted, {size, wanted, /*is_symmetric=*/true});
  }
  const auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
  if (!memref || !ok()) return;
  Shape strides;
  int64_t offset = 0;
  if (mlir::failed(memref.getStridesAndOffset(strides, offset)))
    return GiveUp();
  if (memref.getLayout().isIdentity()) strides = StridesOf(value.shape());
  View view = *value.view();
  const auto adopt = [&](int64_t& actual, int64_t wanted, bool matters) {
    if (mlir::ShapedType::isDynamic(wanted)) return;
    Require(!matters || actual == wanted, {actual, wanted});
    actual = wanted;
  };
  adopt(view.offset, offset, value.size() > 0);
  for (const auto [actual, wanted, size] :
       llvm::zip(view.strides, strides, value.shape()))
    adopt(actual, wanted, size > 1 && value.size() > 0);
  value = Value(Shape(value.shape()), std::move(view));
}

void Machine::Probe(const Node& node, bool has_run) {
  constexpr size_t kMaxProbed = 256;
  if (options_.probes == nullptr || probed_.size() >= kMaxProbed) return;
  const auto found = options_.probes->find(node.serial);
  if (found == options_.probes->end()) return;
  for (const int number : found->second) {
    if ((number < 0) != has_run) continue;
    Event event = Observe(
        &node, number < 0 ? node.results[~number] : node.operands[number]);
    event.key = Mix(node.serial, number);
    if (ok()) probed_.push_back(std::move(event));
  }
}

void Machine::Execute(const Node& node, const Value* mask) {
  if (!Spend()) return;
  last_op_ = &node;
  has_reached_change_ |=
      options_.changed != nullptr && options_.changed->contains(&node);
  Probe(node, /*has_run=*/false);
  for (const Variable& result : node.results) {
    const auto vector = llvm::dyn_cast<mlir::VectorType>(result.type);
    if (WidthOf(result.type) == 0 ||
        (vector && vector.isScalable() && inputs_.is_symbolic()))
      return GiveUp();
  }
  Values results;
  if (node.semantics == nullptr) {
    results = Uninterpreted(node);
  } else if (node.semantics->execute) {
    Instruction instruction(*this, node, mask);
    if (ok()) node.semantics->execute(instruction);
    results = instruction.TakeResults();
  }
  if (!ok()) return;
  last_op_ = &node;
  if (results.size() != node.results.size()) return GiveUp();
  for (auto [value, result] : llvm::zip(results, node.results)) {
    Conform(value, result.type);
    Bind(result, std::move(value));
  }
  if (ok()) Probe(node, /*has_run=*/true);
}

Values Machine::Run(const Region& region, llvm::ArrayRef<Value> arguments) {
  Values passed(arguments);
  for (auto block = region.begin(); block != region.end() && Spend();) {
    if (passed.size() != block->arguments.size()) break;
    for (auto [argument, value] : llvm::zip(block->arguments, passed))
      Bind(argument, std::move(value));
    for (const NodePtr& op : block->ops) Execute(*op);
    if (!ok()) break;
    if (!jump_) {
      Values results;
      const Node* last = !block->ops.empty() && block->ops.back()->is_terminator
                             ? block->ops.back().get()
                             : nullptr;
      if (last != nullptr) {
        for (const Variable& operand : last->operands)
          results.push_back(ValueOf(operand));
      }
      exit_ = last;
      return results;
    }
    block = llvm::find_if(
        region, [&](const Block& each) { return each.id == jump_->first; });
    passed = std::move(jump_->second);
    jump_.reset();
  }
  GiveUp();
  return {};
}

Values Machine::Run(const Expansion& expansion,
                    llvm::ArrayRef<Value> arguments) {
  // Its values are long gone, so their ids may be those of others.
  Environment own;
  const ScopedSwap apart(environment_, own);
  const llvm::SaveAndRestore<const Probes*> no_probes(options_.probes, nullptr);
  for (const auto [argument, value] :
       llvm::zip(expansion.block.arguments, arguments))
    Bind(argument, value);
  for (const NodePtr& op : expansion.block.ops) Execute(*op);
  Values results;
  for (const Variable& result : expansion.results)
    results.push_back(ValueOf(result));
  return results;
}

Machine::Function Machine::Close(const Region& region) {
  const auto captured = std::make_shared<Environment>();
  for (const Variable& each : CapturedBy(region))
    (*captured)[each.id] = ValueOf(each);
  return [this, &region, captured](llvm::ArrayRef<Value> arguments) {
    const ScopedSwap then(environment_, *captured);
    return Run(region, arguments);
  };
}

Value Machine::Input(mlir::Type type, uint64_t id, bool may_be_poison) {
  std::optional<Value> value = inputs_.Make(type, id, may_be_poison);
  if (!value) GiveUp();
  if (!value || value->view() == nullptr) return value.value_or(Value());
  View view = *value->view();
  view.buffer = externals_.try_emplace(view.buffer->id, External{*value, type})
                    .first->second.memref.view()
                    ->buffer;
  return {Shape(value->shape()), std::move(view)};
}

void Machine::Havoc(const Value& memref, mlir::Type type, uint64_t id) {
  Buffer& buffer = *memref.view()->buffer;
  buffer.stored.clear();
  buffer.below = [this, type, id](int64_t address) {
    return inputs_.MakeElement(type, Mix(id, address));
  };
  if (buffer.id == 0)
    externals_.try_emplace(buffer.id = id | 1, External{memref, type});
}

}  // namespace canon::check
