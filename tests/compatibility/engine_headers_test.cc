// A program written against the released headers of //core:engine. It names
// every field, so that it stops compiling if one is moved or renamed.

#include <variant>

#include "base/interruption.h"
#include "core/engine.h"
#include "core/provenance/record.pb.h"
#include "core/provenance/snapshots.h"
#include "core/run_control.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

TEST(EngineHeadersTest, AReleasedProgramStillWorks) {
  Engine engine({.register_dialects = nullptr, .reuse_contexts = true});
  v1::CanonicalizeRequest request;
  request.set_input("%unused = arith.constant 1 : i8");
  const Interruption interruption = absl::OkStatus;
  record::Run run;
  const RunControl control = {.interruption = interruption,
                              .observer = nullptr,
                              .beacon = nullptr,
                              .record = &run,
                              .while_printing = [] {},
                              .anonymous = false,
                              .max_nesting = kDefaultMaxNesting,
                              .threads = Engine::MaxThreads(),
                              .min_shortcut_bytes = 0};

  ASSERT_TRUE(engine.Check(request).ok());
  const TryResult result = engine.Try(request, record::Plan(), control).value();
  EXPECT_EQ(std::get<v1::CanonicalizeResponse>(result).output(),
            "module {\n}\n\n");

  SnapshotRequest wanted;
  wanted.diffs = true;
  wanted.wants = [](int64_t) { return true; };
  const Snapshots snapshots = engine.Replay(run, wanted).value();
  EXPECT_EQ(snapshots.at(1).diff, "- %unused = arith.constant 1 : i8\n");
}

}  // namespace
}  // namespace canon
