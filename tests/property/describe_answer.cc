#include "tests/property/describe_answer.h"

#include <utility>
#include "core/groups/merge_groups.h"
#include "core/trace/compression.h"
#include "core/trace/string_table.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

template <typename Change>
void ChangeStringIndices(record::Run& run, Change change) {
  for (record::Op& op : *run.mutable_ops()) {
    op.set_name(change(op.name()));
    for (record::Place& place : *op.mutable_places()) {
      place.set_file_name(change(place.file_name()));
      place.set_name(change(place.name()));
    }
  }
  for (record::Step& step : *run.mutable_steps()) {
    step.set_pass_name(change(step.pass_name()));
    step.set_pattern_name(change(step.pattern_name()));
    step.set_pattern_full_name(change(step.pattern_full_name()));
  }
}

// The order of a record's strings means nothing, nor does one that is unused.
void NormalizeStrings(record::Run& run) {
  const auto strings = std::exchange(*run.mutable_strings(), {});
  StringTable table(run);
  ChangeStringIndices(run, [&](uint32_t index) {
    return table.IndexOf(strings[static_cast<int>(index)]);
  });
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
  NormalizeStrings(run);
  for (record::Step& step : *run.mutable_steps()) step.clear_end_nanos();
  return answer.response.DebugString() + patterns + run.DebugString();
}

}  // namespace canon
