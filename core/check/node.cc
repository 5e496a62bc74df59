#include "core/check/node.h"

#include "core/check/term.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Support/DebugStringHelper.h"

namespace canon::check {

mlir::Attribute Node::Find(llvm::StringRef attribute) const {
  if (const auto inherent =
          llvm::dyn_cast_if_present<mlir::DictionaryAttr>(properties)) {
    if (const mlir::Attribute found = inherent.get(attribute)) return found;
  }
  return attributes ? attributes.get(attribute) : nullptr;
}

mlir::Attribute Node::FindValue() const {
  const mlir::Attribute value = Find("value");
  return value ? value : Find("values");
}

bool Node::Says(llvm::StringRef attribute, llvm::StringRef word) const {
  const mlir::Attribute found = Find(attribute);
  if (!found) return false;
  auto* known = llvm::find_if(
      texts, [&](const auto& each) { return each.first == found; });
  if (known == texts.end()) {
    std::string text = " " + mlir::debugString(found) + " ";
    for (char& c : text) c = llvm::isAlnum(c) || c == '_' ? c : ' ';
    known = &texts.emplace_back(found, std::move(text));
  }
  const llvm::StringRef text = known->second;
  for (size_t at = text.find(word); at != llvm::StringRef::npos;
       at = text.find(word, at + 1)) {
    if (text[at - 1] == ' ' && text[at + word.size()] == ' ') return true;
  }
  return false;
}

bool Node::IsLike(const Node& other) const {
  return op_name == other.op_name && properties == other.properties &&
         attributes == other.attributes &&
         llvm::all_of_zip(results, other.results,
                          [](const Variable& a, const Variable& b) {
                            return a.type == b.type;
                          });
}

uint64_t Node::Key() const {
  const auto number = [](auto handle) {
    return reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer());
  };
  uint64_t key =
      Mix(number(op_name), Mix(number(properties), number(attributes)));
  for (const Variable& result : results) key = Mix(key, number(result.type));
  return key;
}

bool AreSame(const Variable& a, const Variable& b) {
  if (a.constant != nullptr || b.constant != nullptr)
    return a.constant != nullptr && b.constant != nullptr &&
           a.constant->IsLike(*b.constant);
  return a.id == b.id && a.type == b.type;
}

void Walk(const Node& node, llvm::function_ref<void(const Node&)> visit) {
  visit(node);
  for (const Region& region : node.regions) Walk(region, visit);
}

void Walk(const Region& region, llvm::function_ref<void(const Node&)> visit) {
  for (const Block& block : region) {
    for (const NodePtr& op : block.ops) Walk(*op, visit);
  }
}

std::vector<Variable> CapturedBy(const Region& region) {
  llvm::SmallDenseSet<const void*, 32> seen;
  const auto define_arguments = [&](const Region& each) {
    for (const Block& block : each) {
      for (const Variable& argument : block.arguments) seen.insert(argument.id);
    }
  };
  define_arguments(region);
  Walk(region, [&](const Node& node) {
    for (const Variable& result : node.results) seen.insert(result.id);
    llvm::for_each(node.regions, define_arguments);
  });
  std::vector<Variable> captured;
  Walk(region, [&](const Node& node) {
    for (const Variable& operand : node.operands) {
      if (operand.constant == nullptr && seen.insert(operand.id).second)
        captured.push_back(operand);
    }
  });
  return captured;
}

std::vector<Variable> UsedBy(const Node& node) {
  std::vector<Variable> used(node.operands.begin(), node.operands.end());
  for (const Region& region : node.regions)
    llvm::append_range(used, CapturedBy(region));
  return used;
}

void Fingerprint::Add(uint64_t number) { value_ = Mix(value_, number); }

void Fingerprint::AddName(const void* id) {
  Add(numbers_.try_emplace(id, numbers_.size()).first->second);
}

void Fingerprint::Add(const Variable& variable) {
  if (variable.constant != nullptr) return Add(variable.constant->Key());
  AddName(variable.id);
  Add(reinterpret_cast<uintptr_t>(variable.type.getAsOpaquePointer()));
}

void Fingerprint::Add(const Node& node) {
  Add(node.Key());
  for (const Variable& operand : node.operands) Add(operand);
  for (const Variable& result : node.results) AddName(result.id);
  for (const void* successor : node.successors) AddName(successor);
  for (const Region& region : node.regions) Add(region);
}

void Fingerprint::Add(const Region& region) {
  Add(region.size());
  for (const Block& block : region) {
    AddName(block.id);
    for (const Variable& argument : block.arguments) Add(argument);
    Add(block.ops.size());
    for (const NodePtr& op : block.ops) Add(*op);
  }
}

}  // namespace canon::check
