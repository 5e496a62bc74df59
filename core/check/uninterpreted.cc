// The part of the machine that runs ops without semantics.
//
// A pure one is some function of its operands. Any other is an event that the
// outside sees, and that may change the memory which it is given.

#include <memory>

#include "core/check/machine.h"

namespace canon::check {
namespace {

uint64_t KeyWithRegions(const Node& node) {
  if (node.regions.empty()) return node.Key();
  Fingerprint fingerprint;
  fingerprint.Add(node.Key());
  for (const Region& region : node.regions) fingerprint.Add(region);
  return fingerprint.value();
}

}  // namespace

Event Machine::Observe(const Node* node, llvm::ArrayRef<Variable> variables) {
  Event event = {.op = node, .key = 0, .variables = variables, .values = {}};
  for (const Variable& each : variables) {
    const Value value = ValueOf(each);
    event.values.push_back(value.Read());
    event.buffers.push_back(value.view() != nullptr ? value.view()->buffer->id
                                                    : 0);
  }
  return event;
}

void Machine::Emit(const Node& node, llvm::ArrayRef<Variable> variables) {
  Event event = Observe(&node, variables);
  event.key = inputs_.Ordinal(KeyWithRegions(node));
  if (ok()) events_.push_back(std::move(event));
}

// Returns nullopt if it meets poison.
std::optional<uint64_t> Machine::Hash(const Event& call) {
  constexpr int64_t kSamples = 4;
  uint64_t hash = call.key;
  for (const auto [value, variable] : llvm::zip(call.values, call.variables)) {
    for (const int64_t size : value.shape()) hash = Mix(hash, size);
    const Format* format = FormatOf(variable.type);
    for (const Shape& index :
         SampleIndices(value.shape(), {}, inputs_.seed(), kSamples)) {
      const Scalar element = value.At(index);
      if (element.poison.is_true()) {
        // An op may well overwrite a tensor that is not initialized.
        if (value.rank() == 0) return std::nullopt;
        continue;
      }
      const bool is_nan =
          format != nullptr &&
          element.bits.width() == llvm::APFloat::semanticsSizeInBits(*format) &&
          IsNan({format, element.bits}).is_true();
      hash = Mix(hash, is_nan ? 0 : element.bits.hash());
    }
  }
  applications_.insert(hash);
  return hash;
}

Values Machine::Apply(const Node& node, const Event& call) {
  // The operands are read only if the result is.
  auto hash = std::make_shared<std::optional<std::optional<uint64_t>>>();
  const auto get_hash = [this, hash, call] {
    if (!hash->has_value()) *hash = Hash(call);
    return **hash;
  };
  Values results;
  for (const auto [number, result] : llvm::enumerate(node.results)) {
    const mlir::Type type = result.type;
    const uint64_t salt = Mix(call.key, number);
    if (!llvm::isa<mlir::TensorType, mlir::VectorType>(type)) {
      const std::optional<uint64_t> known = get_hash();
      results.push_back(known || llvm::isa<mlir::BaseMemRefType>(type)
                            ? Input(type, Mix(known.value_or(0), salt))
                            : Value(Scalar::Poison(WidthOf(type))));
      continue;
    }
    const std::optional<Shape> shape = inputs_.MakeShape(type, salt);
    if (!shape) GiveUp();
    if (!shape) return {};
    results.emplace_back(
        *shape, Meter(
                    [=, this](Index index) {
                      const std::optional<uint64_t> known = get_hash();
                      return known ? inputs_.MakeElement(
                                         type, Mix(Mix(*known, salt),
                                                   Linearize(index, *shape)))
                                   : Scalar::Poison(WidthOf(type));
                    },
                    WidthOf(type)));
  }
  return results;
}

Values Machine::ApplySymbolically(const Node& node, const Event& call) {
  std::vector<Term> operands;
  uint64_t key = call.key;
  for (const Value& value : call.values) {
    if (value.size() > kMaxEagerElements) GiveUp();
    if (!ok()) return {};
    for (const int64_t size : value.shape()) key = Mix(key, size);
    ForEachIndex(value.shape(), [&](Index index) {
      const Scalar element = value.At(index);
      operands.insert(operands.end(), {element.bits, element.poison});
      return true;
    });
  }
  Values results;
  for (const Variable& result : node.results) {
    const std::optional<Shape> shape = inputs_.MakeShape(result.type, 0);
    if (!shape || llvm::isa<mlir::BaseMemRefType>(result.type)) GiveUp();
    if (!shape || !ok()) return {};
    results.emplace_back(*shape, [&](Index) {
      const auto apply = [&](unsigned width) {
        key = Mix(key, width);
        return Term({.kind = Expression::Kind::kCall,
                     .width = width,
                     .operands = operands,
                     .parameter = key,
                     .name = "op"});
      };
      return Scalar{apply(WidthOf(result.type)), apply(1)};
    });
  }
  return results;
}

Values Machine::Uninterpreted(const Node& node) {
  if (!node.IsBlackBox() &&
      (node.semantics != nullptr || !node.operands.empty()))
    lacking_.insert(node.name());
  if (!node.successors.empty()) GiveUp();
  const std::vector<Variable> used = UsedBy(node);
  Values results;
  if (node.effect == Effect::kWrites || node.is_terminator) {
    Emit(node, used);
    const uint64_t id = Mix(events_.size(), 'e');
    for (const auto [number, each] : llvm::enumerate(used)) {
      const Value value = ValueOf(each);
      // A proof would have to allow for the op's keeping the memref.
      if (value.view() != nullptr && inputs_.is_symbolic()) GiveUp();
      if (value.view() != nullptr) Havoc(value, each.type, Mix(id, ~number));
    }
    for (const Variable& result : node.results)
      results.push_back(Input(result.type, Mix(id, results.size())));
  } else {
    Event call = Observe(&node, used);
    call.key = inputs_.Ordinal(KeyWithRegions(node));
    // What it reads may have been changed by any effect.
    if (node.effect == Effect::kReads) call.key = Mix(call.key, events_.size());
    if (inputs_.is_symbolic() && node.effect != Effect::kNone) GiveUp();
    if (ok())
      results = inputs_.is_symbolic() ? ApplySymbolically(node, call)
                                      : Apply(node, call);
  }
  constexpr size_t kMaxAssumed = 4;
  if (ok() && !results.empty() && assumed_.size() < kMaxAssumed) {
    Event& event = assumed_.emplace_back(
        Event{&node, 0, {node.results.begin(), node.results.end()}, {}});
    for (const Value& each : results) event.values.push_back(each.Read());
  }
  return results;
}

}  // namespace canon::check
