#include "tests/property/describe_answer.h"

#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/index/unpack.h"
#include "core/testing/recorded_runs.h"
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
    step.set_anchor_name(change(step.anchor_name()));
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

// The index merges groups by itself, one at a time.
void ExpectIndexHolds(const record::PackedRun& packed, const record::Run& run) {
  const IndexedRun indexed = Indexed(packed);
  const auto as_text = [](const auto& item) { return item.ShortDebugString(); };
  ASSERT_EQ(indexed.ops_size(), run.ops_size());
  ASSERT_EQ(indexed.steps_size(), run.steps_size());
  ASSERT_EQ(indexed.root().nodes().size(), run.nodes_size());
  for (uint32_t index = 0; const std::string& text : run.strings())
    ASSERT_EQ(*indexed.string(index++), text);
  for (uint32_t id = 0; const record::Op& op : run.ops())
    ASSERT_EQ(as_text(*indexed.op(id++)), as_text(op));
  for (uint32_t index = 0; const record::Node& node : run.nodes())
    ASSERT_EQ(as_text(*indexed.node(index++)), as_text(node));
  uint64_t end = 0;
  for (int64_t number = 1; number <= run.steps_size(); ++number) {
    record::Step step = *indexed.step(number);
    step.set_end_nanos(end += step.end_nanos());
    ASSERT_EQ(as_text(step), as_text(StepAt(run, number)));
  }
}

// The order of the uses means nothing.
std::string DescribeUsage(const std::string& packed) {
  record::Usage usage;
  EXPECT_TRUE(Decompress(packed, usage));
  std::set<std::string> uses;
  for (const record::PatternUse& use : usage.patterns())
    uses.insert(use.ShortDebugString());
  return absl::StrJoin(uses, "\n");
}

}  // namespace

std::string Describe(Answer answer) {
  record::Run run;
  std::string patterns;
  if (answer.run) {
    run = Unpack(*answer.run).value();
    ExpectIndexHolds(*answer.run, run);
    patterns = DescribeUsage(answer.run->usage());
    answer.run->clear_usage();
    answer.run->clear_blob();
    answer.run->mutable_info()->mutable_summary()->clear_times();
    patterns += answer.run->DebugString();
  }
  answer.response.mutable_summary()->clear_times();
  run.clear_info();
  NormalizeStrings(run);
  for (record::Step& step : *run.mutable_steps()) step.clear_end_nanos();
  return answer.response.DebugString() + patterns + run.DebugString();
}

}  // namespace canon
