#include "core/check/examiner.h"

#include <utility>

namespace canon::check {
namespace {

struct Effort {
  int tests;
  int64_t fuel_for_each;
  int64_t fuel_for_all;
};

constexpr Effort kUsualEffort = {
    .tests = 200, .fuel_for_each = 8'000, .fuel_for_all = 6'000};
constexpr Effort kGreatEffort = {
    .tests = 600, .fuel_for_each = 300'000, .fuel_for_all = 400'000};
// A model that is too large to run is so at each of its steps. Once that has
// happened often, only small functions get the long search.
constexpr int kMaxSearchesOutOfFuel = 3;
constexpr Effort kEffortForSmallFunctions = {
    .tests = 600, .fuel_for_each = 4'000, .fuel_for_all = 400'000};

// This many run whatever they cost, and before the solver is asked.
constexpr int kFirstTests = 8;
constexpr int kMaxTooLong = 3;
constexpr int kMaxRepairs = 12;
constexpr int kMaxPaths = 32;

}  // namespace

class Examiner::Search {
 public:
  Search(const Slice& slice, Pins& pins, bool wants_counterexample,
         Effort effort, Solver& solver)
      : slice_(slice),
        pins_(pins),
        wants_counterexample_(wants_counterexample),
        solver_(solver),
        effort_(effort) {
    // The order of the pins is that of addresses.
    std::vector<llvm::APInt> pinned;
    for (const Scalar& each : llvm::make_second_range(pins))
      pinned.push_back(each.bits.bits());
    llvm::sort(pinned, [](const llvm::APInt& a, const llvm::APInt& b) {
      return Term(a).hash() < Term(b).hash();
    });
    for (const llvm::APInt& each : pinned) dictionary_.AddBits(each);
    dictionary_.wants_large_sizes = !pins.empty();
    slice.ForEachOp([&](const Node& op) { dictionary_.Add(op); });
  }

  Finding Run() {
    for (int test = 0; test < kFirstTests && !pins_.empty() && !is_settled();
         ++test)
      Test(test, {}, /*is_pinned=*/true);
    for (int test = 0; test < kFirstTests && !is_settled(); ++test) Test(test);
    if (!is_settled() && Prove()) return {.kind = Finding::Kind::kProved};
    for (int test = kFirstTests;
         test < effort_.tests && spent_ < effort_.fuel_for_all && !is_settled();
         ++test)
      Test(test);
    if (differs_) {
      finding_.kind = Finding::Kind::kDiffers;
    } else if (agreed_ > 0) {
      finding_.kind = Finding::Kind::kTested;
    } else {
      finding_.kind = too_long_ > 0  ? Finding::Kind::kTooLong
                      : gave_up_ > 0 ? Finding::Kind::kUnsupported
                                     : Finding::Kind::kUndefined;
    }
    return std::move(finding_);
  }

 private:
  bool is_settled() const {
    if (wants_counterexample_)
      return finding_.counterexample.has_value() ||
             spent_ > effort_.fuel_for_all ||
             (agreed_ == 0 && !differs_ && too_long_ >= kMaxTooLong);
    return differs_ || (agreed_ == 0 &&
                        (too_long_ >= kMaxTooLong || gave_up_ >= kFirstTests));
  }

  void Test(int number, Model model = {}, bool is_pinned = false) {
    Inputs inputs(number, dictionary_, std::move(model));
    Trial trial;
    for (int repairs = 0; repairs <= kMaxRepairs; ++repairs) {
      trial = Trial::Run(slice_, inputs,
                         {.fuel = effort_.fuel_for_each,
                          .samples_loops = samples_loops_,
                          .pins = is_pinned ? &pins_ : nullptr});
      spent_ += trial.spent + 1;
      // Only a run of all iterations can be a counterexample.
      if (trial.outcome == Trial::Outcome::kOutOfFuel && !samples_loops_ &&
          agreed_ == 0 && !wants_counterexample_) {
        samples_loops_ = true;
        spent_ = 0;
      } else if (!trial.wish || !inputs.Grant(*trial.wish)) {
        break;
      }
    }
    agreed_ += trial.outcome == Trial::Outcome::kAgrees ? 1 : 0;
    too_long_ += trial.outcome == Trial::Outcome::kOutOfFuel ? 1 : 0;
    gave_up_ += trial.outcome == Trial::Outcome::kGaveUp ? 1 : 0;
    if (trial.outcome != Trial::Outcome::kDiffers) return;
    differs_ = true;
    finding_.counterexample = std::move(trial.counterexample);
    finding_.lacking = std::move(trial.lacking);
    for (auto& [id, value] : trial.values) pins_[id] = std::move(value);
  }

  // Returns when the programs differ, or nullopt if that cannot be expressed.
  std::optional<Term> Formula(bool is_strict) {
    Inputs inputs(Inputs::kSymbolic, dictionary_);
    Path path;
    Term formula(false);
    for (int paths = 0; paths < kMaxPaths; ++paths) {
      const Trial trial = Trial::Run(slice_, inputs,
                                     {.fuel = kUsualEffort.fuel_for_each,
                                      .is_strict = is_strict,
                                      .path = &path});
      if (trial.outcome >= Trial::Outcome::kOutOfFuel) break;
      formula = formula | (path.condition & trial.violation);
      if (!path.Next()) return formula;
    }
    return std::nullopt;
  }

  bool Prove() {
    const std::optional<Term> formula =
        samples_loops_ ||
                (slice_.latitude != Latitude::kNone && wants_counterexample_)
            ? std::nullopt
            : Formula(/*is_strict=*/false);
    // Where floats may differ, the solver would only find that they do.
    if (!formula ||
        (slice_.latitude != Latitude::kNone && !formula->is_false()))
      return false;
    Model model;
    const Solver::Answer answer = solver_.Solve(*formula, model);
    if (answer == Solver::Answer::kSatisfiable && !model.empty())
      Test(kFirstTests + 1, std::move(model));
    // A proof for a source that is never defined would say little.
    if (answer != Solver::Answer::kUnsatisfiable || differs_ || agreed_ == 0)
      return false;
    // Where the documentation leaves room we take the source for poison, which
    // anything refines. That prevents alarms, but must not carry a proof.
    const std::optional<Term> strict = Formula(/*is_strict=*/true);
    Model ignored;
    return strict &&
           (strict->hash() == formula->hash() ||
            solver_.Solve(*strict, ignored) == Solver::Answer::kUnsatisfiable);
  }

  const Slice& slice_;
  Pins& pins_;
  const bool wants_counterexample_;
  Solver& solver_;
  const Effort effort_;
  Dictionary dictionary_;

  Finding finding_;
  bool samples_loops_ = false;
  bool differs_ = false;
  int agreed_ = 0;
  int too_long_ = 0;
  int gave_up_ = 0;
  int64_t spent_ = 0;
};

Finding Examiner::Examine(const Slice& slice, Pins& pins,
                          bool wants_counterexample) {
  if (wants_counterexample) {
    const Effort effort = searches_out_of_fuel_ < kMaxSearchesOutOfFuel
                              ? kGreatEffort
                              : kEffortForSmallFunctions;
    Finding finding =
        Search(slice, pins, wants_counterexample, effort, solver_).Run();
    searches_out_of_fuel_ += finding.kind == Finding::Kind::kTooLong ? 1 : 0;
    return finding;
  }
  const auto [known, is_new] = known_.try_emplace(slice.Key() >> 1);
  if (is_new)
    known->second =
        Search(slice, pins, wants_counterexample, kUsualEffort, solver_).Run();
  return known->second;
}

}  // namespace canon::check
