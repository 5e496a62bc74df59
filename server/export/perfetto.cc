#include "server/export/perfetto.h"

#include <cstdint>
#include <utility>

#include "core/query/describe.h"
#include "core/trace/step_names.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/locations.h"
#include "proto/messages/recoveries.h"

namespace canon {
namespace {

using ::llvm::json::Object;

// Returns what the format calls a complete event. Times are in microseconds.
Object Slice(const std::string& name, const std::string& category,
             uint64_t start_nanos, uint64_t end_nanos, int track) {
  return Object{{"name", name},
                {"cat", category},
                {"ph", "X"},
                {"pid", 1},
                {"tid", track},
                {"ts", static_cast<double>(start_nanos) / 1000},
                {"dur", static_cast<double>(end_nanos - start_nanos) / 1000}};
}

Object Title(const char* of, const std::string& name, int track) {
  return Object{{"name", of},
                {"ph", "M"},
                {"pid", 1},
                {"tid", track},
                {"args", Object{{"name", name}}}};
}

}  // namespace

std::string ExportPerfetto(const record::Run& run) {
  constexpr int kIterations = 1;
  constexpr int kSteps = 2;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream);
  json.objectBegin();
  json.attribute("displayTimeUnit", "ns");
  json.attributeArray("traceEvents", [&] {
    json.value(Title("process_name", run.info().input_name(), kIterations));
    json.value(Title("thread_name", "iterations", kIterations));
    json.value(Title("thread_name", "steps", kSteps));
    for (const v1::Recovery& recovery : run.recoveries()) {
      const int64_t step = recovery.after_step();
      const uint64_t time = step == 0 ? 0 : StepAt(run, step).end_nanos();
      json.value(
          Slice(FormatRecovery(recovery), "recovery", time, time, kSteps));
    }
    uint64_t start = 0;
    uint64_t iteration_start = 0;
    for (int number = 1; number <= run.steps_size(); ++number) {
      const record::Step& step = StepAt(run, number);
      const uint64_t end = step.end_nanos();
      Object slice = Slice(StepName(run, step), ToWord(step.kind()),
                           std::exchange(start, end), end, kSteps);
      slice["args"] =
          Object{{"step", number},
                 {"op", OpName(run, step.root())},
                 {"location", FormatLocations(DescribeOp(run, step.root()))}};
      if (step.pass_name() != 0)
        (*slice.getObject("args"))["pass"] = StringAt(run, step.pass_name());
      if (step.rolled_back()) (*slice.getObject("args"))["rolledBack"] = true;
      json.value(std::move(slice));
      if (number == run.steps_size() ||
          StepAt(run, number + 1).iteration() != step.iteration()) {
        json.value(Slice("iteration " + std::to_string(step.iteration()),
                         "iteration", std::exchange(iteration_start, end), end,
                         kIterations));
      }
    }
  });
  json.objectEnd();
  return text + "\n";
}

}  // namespace canon
