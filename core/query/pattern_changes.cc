#include "core/query/pattern_changes.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "proto/messages/proto_time.h"

namespace canon {
namespace {

constexpr size_t kBase = static_cast<size_t>(Build::kBase);
constexpr size_t kNew = static_cast<size_t>(Build::kNew);

bool IsClearlyLonger(absl::Duration base, absl::Duration next) {
  return next >= base * 1.5 && next >= base + absl::Milliseconds(1);
}

}  // namespace

std::map<std::string, int64_t> StepsByPattern(const record::Usage& usage) {
  std::map<std::string, int64_t> steps;
  for (const record::PatternUse& use : usage.patterns()) {
    if (use.steps() > 0) steps[use.name()] += use.steps();
  }
  return steps;
}

PatternChanges::Times PatternChanges::TimesOf(const record::Usage& usage) {
  Times times;
  for (const v1::PatternProfile& each : usage.profile())
    times.emplace_back(&patterns_[each.pattern()], FromProto(each.time()));
  for (const v1::PassProfile& each : usage.pass_profile())
    times.emplace_back(&passes_[each.pass()], FromProto(each.time()));
  return times;
}

void PatternChanges::Add(Build build, size_t file, const record::Usage& usage) {
  const auto side = static_cast<size_t>(build);
  for (const record::PatternUse& use : usage.patterns()) {
    if (!use.was_tried() && use.steps() == 0) continue;
    Totals& totals = patterns_[use.name()];
    totals.was_tried[side] = true;
    totals.steps[side] += use.steps();
  }
  other_steps_[side].insert(usage.other_steps().begin(),
                            usage.other_steps().end());
  if (usage.profile().empty() && usage.pass_profile().empty()) return;
  if (build == Build::kBase) {
    base_times_[file] = TimesOf(usage);
    return;
  }
  const auto base = base_times_.extract(file);
  if (base.empty()) return;
  ++profiled_files_;
  std::map<Totals*, std::array<absl::Duration, 2>> times;
  for (const auto& [totals, time] : base.mapped()) times[totals][kBase] = time;
  for (const auto& [totals, time] : TimesOf(usage)) times[totals][kNew] = time;
  for (const auto& [totals, own] : times) {
    totals->time[kBase] += own[kBase];
    totals->time[kNew] += own[kNew];
    if (own[kNew] - own[kBase] > totals->worst[kNew] - totals->worst[kBase])
      totals->worst = own;
  }
}

bool PatternChanges::WasTried(Build build, const std::string& pattern) const {
  const auto totals = patterns_.find(pattern);
  return totals != patterns_.end() &&
         totals->second.was_tried[static_cast<size_t>(build)];
}

bool PatternChanges::HasStep(Build build, const std::string& name) const {
  const auto side = static_cast<size_t>(build);
  const auto totals = patterns_.find(name);
  return other_steps_[side].contains(name) ||
         (totals != patterns_.end() && totals->second.steps[side] > 0);
}

// Times are wall times, so one thread that lost its core could make any pattern
// look slow on one file.
bool PatternChanges::IsSlower(const Totals& totals) const {
  return IsClearlyLonger(totals.time[kBase], totals.time[kNew]) &&
         (profiled_files_ == 1 ||
          IsClearlyLonger(totals.time[kBase] - totals.worst[kBase],
                          totals.time[kNew] - totals.worst[kNew]));
}

void PatternChanges::WriteTo(v1::CompareBuildsResponse& response) const {
  const auto set_times = [](const Totals& totals, auto& change) {
    *change.mutable_base_time() = ToProto(totals.time[kBase]);
    *change.mutable_new_time() = ToProto(totals.time[kNew]);
  };
  response.set_profiled_files(profiled_files_);
  for (const auto& [name, totals] : patterns_) {
    if (totals.steps[kBase] == totals.steps[kNew] && !IsSlower(totals))
      continue;
    v1::PatternChange& change = *response.add_patterns();
    change.set_pattern(name);
    change.set_base_steps(totals.steps[kBase]);
    change.set_new_steps(totals.steps[kNew]);
    change.set_slower(IsSlower(totals));
    if (profiled_files_ > 0) set_times(totals, change);
  }
  std::ranges::sort(
      *response.mutable_patterns(), {}, [](const v1::PatternChange& change) {
        return std::pair(-std::abs(change.new_steps() - change.base_steps()),
                         std::string_view(change.pattern()));
      });
  for (const auto& [name, totals] : passes_) {
    if (profiled_files_ == 0) break;
    v1::PassChange& change = *response.add_passes();
    change.set_pass(name);
    set_times(totals, change);
  }
}

}  // namespace canon
