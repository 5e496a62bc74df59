// On generated programs and options, a trace must account for every op, and
// the quick answers about its graph must agree with a plain walk of it.

#include <cstdint>
#include <set>
#include <vector>

#include "core/engine.h"
#include "core/query/descendants.h"
#include "core/testing/recorded_runs.h"
#include "core/trace/origin_graph.h"
#include "core/trace/record.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

constexpr uint32_t kPrograms = 1500;

using Ops = std::set<OpId>;

// The model: each node's origins, copied from its parents.
class Model {
 public:
  explicit Model(const record::Run& run) {
    for (const record::Node& node : run.nodes()) {
      Ops origins;
      for (const Ref parent : node.parents()) origins.merge(At(parent));
      nodes_.push_back(origins);
    }
  }

  Ops At(Ref ref) const {
    return IsNode(ref) ? nodes_.at(IndexOf(ref))
                       : Ops{static_cast<OpId>(IndexOf(ref))};
  }

 private:
  std::vector<Ops> nodes_;
};

void CheckOutputOp(const record::Run& run, OpId op, const Ops& expected) {
  std::vector<OpId> origins;
  for (const Origin& origin : OriginsOf(RecordReader(run), op).list)
    origins.push_back(origin.op);
  ASSERT_THAT(origins, testing::UnorderedElementsAreArray(expected));
  EXPECT_EQ(origins.at(0), FirstOriginOf(RecordReader(run), op));
  EXPECT_EQ(HasSeveralOrigins(RecordReader(run), op), expected.size() > 1);
  for (const OpId origin : origins) {
    EXPECT_TRUE(OpAt(run, origin).is_input());
    EXPECT_EQ(OpAt(run, origin).dead_from_start(),
              OpAt(run, origins[0]).dead_from_start());
  }
}

TEST(OriginsTest, HoldOnGeneratedPrograms) {
  Engine engine;
  int64_t fusions = 0;
  for (uint32_t seed = 0; seed < kPrograms && !HasFailure(); ++seed) {
    v1::CanonicalizeRequest request;
    request.set_input(GenerateProgram(seed));
    *request.mutable_config() = GenerateConfig(seed);
    request.mutable_config()->set_cse_between_iterations(seed % 3 == 0);
    request.mutable_trace_options()->set_include_diffs(true);
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ": "
                 << request.config().ShortDebugString() << "\n"
                 << request.input());
    record::Run run;
    const auto response =
        engine.Canonicalize(request, {.interruption = {}, .record = &run})
            .value();
    fusions += response.trace().fusions_size();
    ASSERT_EQ(response.summary().steps(), run.steps_size());

    const Model model(run);
    std::vector<Ops> descendants(run.ops_size());
    for (const OpId op : FindOps(
             run, [](OpId, const record::Op& op) { return op.name() != 0; })) {
      const record::Op& entry = OpAt(run, op);
      EXPECT_NE(entry.is_input(), entry.created_by() != 0) << op;
      EXPECT_NE(entry.survives(), entry.erased_by() != 0) << op;
      if (!entry.survives()) continue;
      const Ops origins = model.At(HeadOf(run, op));
      CheckOutputOp(run, op, origins);
      for (const OpId origin : origins) descendants[origin].insert(op);
    }

    const IndexedRun indexed = Indexed(run);
    for (const OpId op : FindOps(
             run, [](OpId, const record::Op& op) { return op.is_input(); })) {
      EXPECT_THAT(DescendantsOf(indexed, op).ops,
                  testing::UnorderedElementsAreArray(descendants[op]));
      const v1::OpFate fate = FateOf(indexed, op);
      EXPECT_EQ(fate == v1::OP_FATE_KEPT || fate == v1::OP_FATE_ABSORBED,
                !descendants[op].empty());
      // A live op that is in the output is its own origin.
      if (OpAt(run, op).survives() && !OpAt(run, op).dead_from_start()) {
        EXPECT_TRUE(descendants[op].contains(op));
      }
    }
  }
  EXPECT_GT(fusions, kPrograms);
}

}  // namespace
}  // namespace canon
