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

Object Arguments(const IndexedRun& run, int64_t number,
                 const record::Step& step) {
  Object arguments{{"step", number},
                   {"op", OpName(run, step.root())},
                   {"location", FormatLocations(DescribeOp(run, step.root()))}};
  if (step.pass_name() != 0) arguments["pass"] = *run.string(step.pass_name());
  if (step.rolled_back()) arguments["rolledBack"] = true;
  return arguments;
}

}  // namespace

void ExportPerfetto(const IndexedRun& run, bool has_times,
                    llvm::raw_ostream& out) {
  constexpr int kIterations = 1;
  constexpr int kSteps = 2;
  const record::Run about = run.ReadAbout();
  llvm::json::OStream json(out);
  json.objectBegin();
  json.attribute("displayTimeUnit", "ns");
  json.attributeArray("traceEvents", [&] {
    json.value(Title("process_name", run.info().input_name(), kIterations));
    json.value(Title("thread_name", "iterations", kIterations));
    json.value(Title("thread_name", "steps", kSteps));
    uint64_t now = 0;
    auto recovery = about.recoveries().begin();
    const auto add_recoveries_up_to = [&](int64_t step) {
      for (; recovery != about.recoveries().end() &&
             recovery->after_step() <= step;
           ++recovery)
        json.value(
            Slice(FormatRecovery(*recovery), "recovery", now, now, kSteps));
    };
    uint64_t iteration_start = 0;
    for (int64_t number = 1; number <= run.steps_size() && run.ok(); ++number) {
      add_recoveries_up_to(number - 1);
      const auto step = run.brief_step(number);
      const uint64_t start = now;
      if (has_times) now += step->end_nanos();
      Object slice =
          Slice(StepName(run, *step), ToWord(step->kind()), start, now, kSteps);
      slice["args"] = Arguments(run, number, *step);
      json.value(std::move(slice));
      if (number == run.steps_size() ||
          run.brief_step(number + 1)->iteration() != step->iteration()) {
        json.value(Slice("iteration " + std::to_string(step->iteration()),
                         "iteration", std::exchange(iteration_start, now), now,
                         kIterations));
      }
    }
    add_recoveries_up_to(INT64_MAX);
  });
  json.objectEnd();
  out << "\n";
}

}  // namespace canon
