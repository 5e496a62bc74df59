#include "core/check/judge.h"

#include <array>
#include <optional>
#include <utility>

#include "core/check/rewritten_ops.h"
#include "core/check/semantics.h"
#include "core/check/structure.h"
#include "core/ir/utf8.h"

namespace canon::check {

v1::Check CheckWith(v1::Verdict verdict) {
  v1::Check check;
  check.set_verdict(verdict);
  return check;
}

v1::Check NotChecked(v1::CheckGap gap) {
  v1::Check check = CheckWith(v1::VERDICT_NOT_CHECKED);
  check.set_gap(gap);
  return check;
}

v1::Check CheckFrom(const Finding& finding) {
  return CheckWith(finding.kind == Finding::Kind::kProved ? v1::VERDICT_PROVED
                                                          : v1::VERDICT_TESTED);
}

class Judge::Case {
 public:
  Case(const Rewrite& rewrite, const Slicer& slicer, Examiner& examiner)
      : rewrite_(rewrite),
        slicer_(slicer),
        examiner_(examiner),
        change_(rewrite.change),
        rewritten_(rewrite.before, rewrite.after, rewrite.change, rewrite.root,
                   slicer),
        latitude_(rewritten_.latitude()) {}

  v1::Check Decide() {
    if (HoldsAround({0, 1, 3, 8})) return CheckFrom(finding_);
    // No wider slice can explain what became of an op without semantics.
    const std::vector<llvm::StringRef> uninterpreted =
        rewritten_.Uninterpreted();
    if (differs_ && !uninterpreted.empty()) return Lacking(uninterpreted);
    if (!differs_ && !change_.is_whole &&
        finding_.kind == Finding::Kind::kTooLong)
      return Undecided();
    if (HoldsWithUsers() || HoldsInParents()) return CheckFrom(finding_);
    return DecideForFunction();
  }

 private:
  static constexpr int kWideDepth = 8;

  bool Holds(Slice slice, bool wants_counterexample = false) {
    slice.latitude = latitude_;
    finding_ = examiner_.Examine(slice, pins_, wants_counterexample);
    differs_ |= finding_.kind == Finding::Kind::kDiffers;
    // An op may have semantics for some types only.
    for (const llvm::StringRef name : finding_.lacking) {
      if (FindSemantics(name) != nullptr && !llvm::is_contained(lacking_, name))
        lacking_.push_back(name);
    }
    return finding_.holds();
  }

  void Replace(const Node& op) { replaced_.insert(op.serial); }
  void Widen() {
    change_ = Change::Between(rewrite_.before, rewrite_.after, replaced_);
  }

  // A slice runs straight through, so its ops must lie in one block.
  void JoinSites() {
    while (change_.sites.size() > 1) {
      const Scopes common = change_.CommonScopes(/*with_uses=*/false);
      const bool is_one_block =
          !common.empty() && llvm::all_of(change_.sites, [&](const Site& site) {
            return site.scopes[common.size() - 1].block == common.back().block;
          });
      const size_t depth =
          is_one_block || common.empty() ? common.size() : common.size() - 1;
      for (const Site& site : change_.sites) {
        if (site.scopes.size() > depth) Replace(*site.scopes[depth].before);
      }
      Widen();
    }
  }

  bool HoldsAround(std::initializer_list<int> depths) {
    JoinSites();
    if (change_.is_whole) return false;
    std::optional<size_t> producers;
    for (const int depth : depths) {
      Slice slice = slicer_.Around(change_, depth);
      if (std::exchange(producers, slice.producers.size()) ==
          slice.producers.size())
        break;
      if (Holds(std::move(slice))) return true;
      if (finding_.kind == Finding::Kind::kTooLong) break;
    }
    return false;
  }

  // A user may not depend on all of its operand.
  bool HoldsWithUsers() {
    if (change_.uses.empty()) return false;
    for (const Use& use : change_.uses) Replace(*use.before);
    Widen();
    return HoldsAround({1, kWideDepth});
  }

  bool HoldsInParents() {
    const Scopes scopes = rewrite_.change.CommonScopes(/*with_uses=*/true);
    for (size_t depth = scopes.size(); depth-- > 1;) {
      const Scope& scope = scopes[depth];
      const Region& before = scope.before->regions[scope.region];
      // The parent does the work of a terminator that has regions.
      const bool may_run_alone =
          llvm::none_of(before,
                        [](const Block& block) {
                          return !block.ops.empty() &&
                                 block.ops.back()->is_terminator &&
                                 !block.ops.back()->regions.empty();
                        }) &&
          !scope.before->is_terminator &&
          (scope.before->semantics == nullptr ||
           !scope.before->semantics->is_indivisible);
      std::optional<Slice> slice =
          may_run_alone
              ? slicer_.OfRegions(before, scope.after->regions[scope.region],
                                  kWideDepth)
              : std::nullopt;
      if (slice && Holds(*std::move(slice))) return true;
      if (scope.before->semantics == nullptr) return false;
      replaced_ = {scope.before->serial};
      Widen();
      if (HoldsAround({kWideDepth})) return true;
    }
    return false;
  }

  // A value that takes the place of an op's result must be as good for any
  // user.
  Probes ProbesForReplacements() const {
    Probes probes;
    llvm::DenseSet<const void*> replaced;
    for (const Site& site : rewrite_.change.sites) {
      for (const Node* op : site.removed) {
        const bool stays = llvm::any_of(site.added, [&](const Node* each) {
          return each->serial == op->serial &&
                 each->results.size() == op->results.size();
        });
        for (const auto [number, result] : llvm::enumerate(op->results)) {
          replaced.insert(result.id);
          if (stays && op->regions.empty())
            probes[op->serial].push_back(~static_cast<int>(number));
        }
      }
    }
    for (const Use& use : rewrite_.change.uses) {
      if (replaced.contains(use.before->operands[use.operand].id))
        probes[use.before->serial].push_back(static_cast<int>(use.operand));
    }
    return probes;
  }

  v1::Check DecideForFunction() {
    std::vector<llvm::StringRef> doubtful =
        rewritten_.Doubtful(rewrite_.is_fold);
    // Attributes may promise something about the arguments.
    const bool has_promises =
        llvm::any_of(std::array{"range", "nofpclass"}, [&](const char* word) {
          return rewrite_.before.Says("arg_attrs", word);
        });
    const bool may_refute = doubtful.empty() && lacking_.empty() &&
                            latitude_ != Latitude::kFastmath &&
                            !rewrite_.may_look_outside && !has_promises;
    if (rewrite_.before.regions.size() != 1 ||
        rewrite_.after.regions.size() != 1)
      return NotChecked(v1::CHECK_GAP_UNSUPPORTED);
    std::optional<Slice> slice = slicer_.OfRegions(
        rewrite_.before.regions[0], rewrite_.after.regions[0], 0);
    if (!slice) return NotChecked(v1::CHECK_GAP_UNSUPPORTED);
    const bool is_suspect = differs_ && may_refute;
    if (is_suspect && rewrite_.root != nullptr)
      slice->probes = ProbesForReplacements();
    if (Holds(*slice, is_suspect)) return CheckFrom(finding_);
    if (!is_suspect && differs_ && may_refute && !finding_.counterexample)
      Holds(*slice, /*wants_counterexample=*/true);
    if (may_refute && lacking_.empty() && finding_.counterexample)
      return Refuted(*finding_.counterexample);
    llvm::append_range(doubtful, lacking_);
    return differs_ && !doubtful.empty() ? Lacking(doubtful) : Undecided();
  }

  static v1::Check Refuted(const Counterexample& found) {
    v1::Check check = CheckWith(v1::VERDICT_REFUTED);
    v1::Counterexample& example = *check.mutable_counterexample();
    for (const std::string& line : found.inputs)
      example.add_inputs(ToUtf8(line));
    example.set_what(ToUtf8(found.difference.what));
    example.set_before(ToUtf8(found.difference.before));
    example.set_after(ToUtf8(found.difference.after));
    return check;
  }

  static v1::Check Lacking(llvm::ArrayRef<llvm::StringRef> names) {
    constexpr size_t kMaxNames = 8;
    v1::Check check = NotChecked(v1::CHECK_GAP_NO_SEMANTICS);
    for (const llvm::StringRef name : names.take_front(kMaxNames))
      check.add_ops_without_semantics(ToUtf8(name));
    return check;
  }

  v1::Check Undecided() const {
    const std::vector<llvm::StringRef> uninterpreted =
        rewritten_.Uninterpreted();
    if (!uninterpreted.empty()) return Lacking(uninterpreted);
    if (differs_)
      return NotChecked(latitude_ == Latitude::kFastmath
                            ? v1::CHECK_GAP_FASTMATH
                            : v1::CHECK_GAP_INCONCLUSIVE);
    return NotChecked(finding_.kind == Finding::Kind::kTooLong
                          ? v1::CHECK_GAP_TOO_LARGE
                      : finding_.kind == Finding::Kind::kUndefined
                          ? v1::CHECK_GAP_NO_VALID_INPUT
                          : v1::CHECK_GAP_UNSUPPORTED);
  }

  const Rewrite& rewrite_;
  const Slicer& slicer_;
  Examiner& examiner_;
  // This grows as more ops count as replaced.
  Change change_;
  llvm::DenseSet<uint64_t> replaced_;
  const RewrittenOps rewritten_;
  const Latitude latitude_;

  Pins pins_;
  Finding finding_;
  bool differs_ = false;
  std::vector<llvm::StringRef> lacking_;
};

v1::Check Judge::Decide(const Rewrite& rewrite) {
  const Slicer slicer(copier_, rewrite.after);
  if (OnlyRemovesRedundancy(rewrite.change, slicer))
    return CheckWith(v1::VERDICT_PROVED);
  return Case(rewrite, slicer, examiner_).Decide();
}

}  // namespace canon::check
