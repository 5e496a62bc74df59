#include "core/check/structure.h"

#include <utility>

namespace canon::check {
namespace {

class Congruence {
 public:
  Congruence(const Change& change, const Slicer& slicer) : slicer_(slicer) {
    for (const Site& site : change.sites) {
      for (const Node* op : site.removed) {
        for (const Variable& result : op->results) removed_[result.id] = op;
      }
    }
  }

  bool AreEqual(const Variable& before, const Variable& after, int depth = 0) {
    constexpr int kMaxDepth = 500;
    if (AreSame(before, after) || equal_.contains({before.id, after.id}))
      return true;
    const Node* a =
        before.constant == nullptr ? removed_.lookup(before.id) : nullptr;
    const Node* b = slicer_.ProducerOf(after);
    if (a == nullptr || b == nullptr || depth == kMaxDepth ||
        a->effect != Effect::kNone || !a->IsLike(*b) ||
        NumberOf(before, *a) != NumberOf(after, *b) || BodyOf(*a) != BodyOf(*b))
      return false;
    if (!llvm::all_of_zip(UsedBy(*a), UsedBy(*b),
                          [&](const Variable& x, const Variable& y) {
                            return AreEqual(x, y, depth + 1);
                          }))
      return false;
    equal_.insert({before.id, after.id});
    return true;
  }

 private:
  static ptrdiff_t NumberOf(const Variable& result, const Node& op) {
    return llvm::find_if(
               op.results,
               [&](const Variable& each) { return each.id == result.id; }) -
           op.results.begin();
  }

  static uint64_t BodyOf(const Node& op) {
    Fingerprint fingerprint;
    for (const Region& region : op.regions) fingerprint.Add(region);
    return fingerprint.value();
  }

  const Slicer& slicer_;
  llvm::DenseMap<const void*, const Node*> removed_;
  llvm::DenseSet<std::pair<const void*, const void*>> equal_;
};

}  // namespace

bool OnlyRemovesRedundancy(const Change& change, const Slicer& slicer) {
  const auto only_removes = [](const Site& site) {
    return site.added.empty() && llvm::all_of(site.removed, [](const Node* op) {
             return op->effect < Effect::kWrites;
           });
  };
  if (change.is_whole || !llvm::all_of(change.sites, only_removes))
    return false;
  Congruence congruence(change, slicer);
  return llvm::all_of(change.uses, [&](const Use& use) {
    return congruence.AreEqual(use.before->operands[use.operand],
                               use.after->operands[use.operand]);
  });
}

}  // namespace canon::check
