#include "tests/property/describe_answer.h"

#include <algorithm>
#include "core/groups/merge_groups.h"
#include "core/trace/compression.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

// The order of a record's strings means nothing.
void SortStrings(record::Run& run) {
  const auto unsorted = run.strings();
  auto& strings = *run.mutable_strings();
  std::sort(strings.begin(), strings.end());
  const auto sorted = [&](uint32_t index) {
    return std::lower_bound(strings.begin(), strings.end(),
                            unsorted[static_cast<int>(index)]) -
           strings.begin();
  };
  for (record::Op& op : *run.mutable_ops()) {
    op.set_name(sorted(op.name()));
    for (record::Place& place : *op.mutable_places()) {
      place.set_file_name(sorted(place.file_name()));
      place.set_name(sorted(place.name()));
    }
  }
  for (record::Step& step : *run.mutable_steps()) {
    step.set_pass_name(sorted(step.pass_name()));
    step.set_pattern_name(sorted(step.pattern_name()));
    step.set_pattern_full_name(sorted(step.pattern_full_name()));
  }
}

}  // namespace

std::string Describe(Answer answer) {
  record::Run run;
  std::string patterns;
  if (answer.run) {
    EXPECT_TRUE(Decompress(answer.run->blob(), run));
    answer.run->clear_blob();
    answer.run->mutable_info()->mutable_summary()->clear_times();
    patterns = answer.run->DebugString();
  }
  MergeGroups(run);
  answer.response.mutable_summary()->clear_times();
  run.clear_info();
  SortStrings(run);
  for (record::Step& step : *run.mutable_steps()) step.clear_end_nanos();
  return answer.response.DebugString() + patterns + run.DebugString();
}

}  // namespace canon
