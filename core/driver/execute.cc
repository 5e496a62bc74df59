#include "core/driver/execute.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/driver/describe_run.h"
#include "core/driver/opt_main.h"
#include "core/driver/parallel_strategy.h"
#include "core/driver/run_module.h"
#include "core/driver/weights_strategy.h"
#include "core/hooks/hooks.h"
#include "core/hooks/memory_files.h"
#include "core/ir/dialects.h"
#include "core/ir/utf8.h"
#include "core/passes/flags.h"
#include "core/passes/passes.h"
#include "core/passes/unwatched.h"
#include "core/query/inline_trace.h"
#include "core/query/page.h"
#include "core/recovery/fault.h"
#include "proto/messages/arguments.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr size_t kMaxComplaintBytes = 1000;
constexpr char kLeftToMlir[] =
    "a pass went wrong, and MLIR ran by itself to write the reproducer";
constexpr char kTraceTooLarge[] =
    "with its trace, the run takes more than the server's --max-memory-bytes";

// Returns whether the input is worth parsing.
bool CheckEncoding(const Source& source, Diagnostics& diagnostics) {
  if (source.IsWideText()) {
    diagnostics.Add(v1::SEVERITY_ERROR, Position(),
                    "the input is not UTF-8 but looks like UTF-16 or UTF-32; "
                    "save it as UTF-8");
    return false;
  }
  // MLIR takes any byte in a comment or string, so this input may well work.
  if (const std::optional<size_t> offset = source.FindInvalidUtf8()) {
    diagnostics.Add(
        v1::SEVERITY_WARNING, source.PositionOf(*offset),
        absl::StrFormat("the input is not UTF-8 (byte 0x%02X); if it has "
                        "another encoding, such as Latin-1, save it as UTF-8",
                        static_cast<uint8_t>(source.contents()[*offset])));
  }
  return true;
}

// Returns whether an earlier execution has met a fault of which MLIR is to
// write a reproducer.
bool ReproducesCrash(const Job& job, const record::Plan& plan) {
  return job.WantsCrashReproducer() &&
         (plan.has_search() ||
          llvm::any_of(plan.faults(), [](const record::Fault& fault) {
            return fault.cause() == v1::CAUSE_CRASH ||
                   fault.cause() == v1::CAUSE_INVALID_IR;
          }));
}

// Goes through the modules of an input, and puts their results together.
class Execution {
 public:
  Execution(CompilerInstance& compiler, const Job& job,
            const record::Plan& plan, const Environment& environment,
            Recording* recording)
      : compiler_(compiler),
        job_(job),
        plan_(plan),
        environment_(environment),
        tracer_(recording ? &recording->tracer : nullptr),
        source_(job.input.bytes),
        pieces_(source_.Split(job.input.split_marker)),
        diagnostics_(source_, job.input.name),
        printout_(environment.console, response_, diagnostics_),
        strategy_(ChooseStrategy(recording)),
        runner_(job, plan, source_, environment, *strategy_, tracer_,
                diagnostics_, printout_) {}

  absl::StatusOr<ExecutionResult> Run() {
    response_.set_outcome(v1::OUTCOME_OK);
    if (!CheckEncoding(source_, diagnostics_)) {
      response_.set_outcome(v1::OUTCOME_PARSE_FAILED);
      return Finish();
    }
    CANON_RETURN_IF_ERROR(TakeOverProcess());
    if (!job_.arguments.empty()) return RunWithFlags();
    for (const Position position : pieces_.near_misses) {
      diagnostics_.Add(v1::SEVERITY_WARNING, position,
                       "near miss with file split marker");
    }
    for (uint32_t index = 0; index < pieces_.modules.size(); ++index) {
      if (index > 0) CANON_RETURN_IF_ERROR(BeginLaterModule());
      const size_t earlier_diagnostics = diagnostics_.size();
      ModuleResult result = RunModuleAt(index);
      if (auto* error = std::get_if<absl::Status>(&result))
        return WithComplaint(*error);
      if (auto* fault = std::get_if<record::Fault>(&result))
        return std::move(*fault);
      if (std::holds_alternative<RetrySerially>(result)) return RetrySerially();
      NoteOutcome(std::get<v1::Outcome>(result), index, earlier_diagnostics);
    }
    return Finish();
  }

 private:
  std::unique_ptr<Strategy> ChooseStrategy(Recording* recording) {
    if (job_.input.has_stand_ins) return MakeWeightsStrategy(job_, source_);
    if (pieces_.modules.size() != 1 ||
        !SuitsParallelPath(job_, plan_, environment_))
      return std::make_unique<Strategy>();
    return MakeParallelStrategy(compiler_, job_, environment_, tracer_,
                                recording ? &recording->packer : nullptr);
  }

  bool ExpectsDiagnostics() const {
    return job_.input.verify_diagnostics != v1::VERIFY_DIAGNOSTICS_UNSPECIFIED;
  }

  // Gives the process the job's flags and files.
  absl::Status TakeOverProcess() {
    if (!job_.arguments.empty() || !job_.files.empty()) {
      if (environment_.console == nullptr) {
        return absl::InvalidArgumentError(absl::StrCat(
            job_.files.empty() ? "the flag '" + job_.request.flags(0) + "'"
                               : "the request's files",
            " would hold for the whole process, so that needs a server with "
            "workers"));
      }
      if (!HooksAreInstalled()) return absl::InternalError(kCannotWatchPasses);
      files_.emplace(job_.files);
    }
    if (environment_.console == nullptr || !job_.NeedsOwnProcess())
      return absl::OkStatus();
    const std::vector<std::string> arguments =
        job_.arguments.empty()
            ? ToPrintingArguments(job_.request.output_options())
            : job_.arguments;
    return arguments.empty() ? absl::OkStatus()
                             : WithComplaint(ApplyArguments(arguments));
  }

  // LLVM says on standard error what is wrong with an option's value.
  absl::Status WithComplaint(const absl::Status& status) {
    printout_.Collect();
    if (!absl::IsInvalidArgument(status) || response_.printed().empty())
      return status;
    llvm::StringRef complaint = CutBetweenCharacters(
        llvm::StringRef(response_.printed().rbegin()->text()).trim(),
        kMaxComplaintBytes);
    // It begins with the program's name.
    if (const size_t start = complaint.find("for the ");
        start != llvm::StringRef::npos)
      complaint = complaint.substr(start);
    return absl::InvalidArgumentError(
        absl::StrCat(status.message(), ": ", ToUtf8(complaint)));
  }

  absl::StatusOr<ExecutionResult> RunWithFlags() {
    // MLIR goes through the modules by itself, so one of them cannot be passed
    // over.
    for (const record::Fault& fault : plan_.faults()) {
      if (fault.phase() == record::PHASE_ATTEMPT) continue;
      response_.set_outcome(ReportFault(fault));
      return Finish();
    }
    ModuleResult result =
        RunOptMain({.job = job_,
                    .registry = compiler_.registry(),
                    .source = source_,
                    .environment = environment_,
                    .transformer = runner_.transformer(),
                    .timer = runner_.timer(),
                    .tracer = tracer_,
                    .diagnostics = diagnostics_,
                    .printout = printout_,
                    .watches_passes = !ReproducesCrash(job_, plan_)},
                   response_);
    if (auto* error = std::get_if<absl::Status>(&result)) return *error;
    if (auto* fault = std::get_if<record::Fault>(&result))
      return std::move(*fault);
    response_.set_outcome(std::get<v1::Outcome>(result));
    return Finish();
  }

  v1::Outcome ReportFault(const record::Fault& fault) {
    ReportError(fault.module(), DescribeFault(fault));
    return fault.cause() == v1::CAUSE_INVALID_IR ? v1::OUTCOME_INVALID_OUTPUT
                                                 : v1::OUTCOME_CRASHED;
  }

  void ReportError(uint32_t index, llvm::StringRef message) {
    diagnostics_.Add(v1::SEVERITY_ERROR,
                     index == 0 || index >= pieces_.modules.size()
                         ? Position()
                         : source_.PositionOf(pieces_.modules[index].begin()),
                     message);
  }

  absl::Status BeginLaterModule() {
    const std::string line = job_.output.split_marker + "\n";
    response_.mutable_output()->append(line);
    if (tracer_ != nullptr) tracer_->AppendOutputText(line);
    return environment_.interruption ? environment_.interruption()
                                     : absl::OkStatus();
  }

  ModuleResult RunModuleAt(uint32_t index) {
    environment_.progress.BeginModule(index);
    // A fault outside any attempt cannot be avoided, so it fails its module.
    for (const record::Fault& fault : plan_.faults()) {
      if (fault.module() == index && fault.phase() != record::PHASE_ATTEMPT)
        return ReportFault(fault);
    }
    const bool may_reuse = !source_.is_bytecode() && job_.MayReuseContext();
    const size_t earlier_diagnostics = diagnostics_.size();
    const int earlier_printed = response_.printed_size();
    ModuleResult result = RunInContext(index, may_reuse);
    if (!std::holds_alternative<RetryInBlankContext>(result)) return result;
    diagnostics_.Truncate(earlier_diagnostics);
    printout_.Truncate(earlier_printed);
    return RunInContext(index, /*may_reuse=*/false);
  }

  ModuleResult RunInContext(uint32_t index, bool may_reuse) {
    const llvm::StringRef text = pieces_.modules[index];
    PhaseTimer& timer = runner_.timer();
    ContextPool& contexts = compiler_.contexts();
    std::unique_ptr<Context> context = timer.In(record::PHASE_SETUP, [&] {
      return may_reuse ? contexts.TakeFor(text) : contexts.TakeBlank();
    });
    const absl::Duration before = timer.Total();
    ModuleResult result =
        runner_.RunModule(*context, text, index, *response_.mutable_output());
    if (IsOk(result)) {
      contexts.Return(std::move(context), timer.Total() - before);
    } else {
      contexts.Discard(std::move(context));
    }
    return result;
  }

  void NoteOutcome(v1::Outcome outcome, uint32_t index,
                   size_t earlier_diagnostics) {
    const bool may_be_expected = outcome == v1::OUTCOME_PARSE_FAILED ||
                                 outcome == v1::OUTCOME_INVALID_INPUT ||
                                 outcome == v1::OUTCOME_PASS_FAILED;
    if (outcome == v1::OUTCOME_OK || (may_be_expected && ExpectsDiagnostics()))
      return;
    // The bytecode reader, and a few parsers and passes, fail in silence.
    if (!diagnostics_.HasErrorSince(earlier_diagnostics)) {
      ReportError(index,
                  source_.is_bytecode() && outcome == v1::OUTCOME_PARSE_FAILED
                      ? "the bytecode is damaged"
                      : "MLIR fails on this module, and gives no reason");
    }
    if (response_.outcome() == v1::OUTCOME_OK) response_.set_outcome(outcome);
  }

  Answer Finish() {
    environment_.progress.Enter(record::PHASE_FINISH);
    printout_.Collect();
    if (response_.outcome() == v1::OUTCOME_OK) runner_.Finish();
    if (ExpectsDiagnostics() && job_.arguments.empty() &&
        !diagnostics_.Verify(job_.input.verify_diagnostics) &&
        response_.outcome() == v1::OUTCOME_OK) {
      response_.set_outcome(v1::OUTCOME_UNEXPECTED_DIAGNOSTICS);
    }
    for (v1::Diagnostic& diagnostic : diagnostics_.Take()) {
      *response_.add_diagnostics() = std::move(diagnostic);
    }
    runner_.Summarize(response_);
    if (files_) {
      for (auto& [path, contents] : files_->TakeOutputs()) {
        v1::File& file = *response_.add_files();
        file.set_path(ToUtf8(path));
        file.set_contents(std::move(contents));
      }
    }
    strategy_->Finish(response_);
    return {.response = std::move(response_)};
  }

  CompilerInstance& compiler_;
  const Job& job_;
  const record::Plan& plan_;
  const Environment& environment_;
  Tracer* const tracer_;
  const Source source_;
  const Source::Pieces pieces_;
  Diagnostics diagnostics_;
  v1::CanonicalizeResponse response_;
  Printout printout_;
  std::optional<MemoryFiles> files_;
  const std::unique_ptr<Strategy> strategy_;
  ModuleRunner runner_;
};

bool HasUnwatchedPasses(const Job& job) {
  return job.pipeline && HasOtherPasses(*job.pipeline) && !HooksAreInstalled();
}

// It takes the recorded run apart.
absl::StatusOr<record::PackedRun> PackRecording(Recording& recording) {
  CANON_ASSIGN_OR_RETURN(std::string usage, recording.tracer.PackUsage());
  CANON_ASSIGN_OR_RETURN(record::PackedRun packed, recording.packer.Finish());
  packed.set_usage(std::move(usage));
  return packed;
}

}  // namespace

Recording::Recording(const Job& job, SnapshotRequest snapshots,
                     Observer* observer)
    : tracer({.recorder = {.input_name = job.input.location_name,
                           .position_of = nullptr,
                           .blocks_may_merge =
                               job.pipeline || job.rewrite.region_simplify ==
                                                   RegionSimplify::kAggressive,
                           .fuse_locations = job.output.fuse_locations},
              .snapshots = std::move(snapshots),
              .profile_patterns = job.trace.profile_patterns,
              .has_stand_ins = job.input.has_stand_ins,
              .observer = observer},
             packer.run()) {}

void PrepareProcess() {
  RegisterPasses();
  HooksAreInstalled();
  IsUpstreamDialect("");
}

absl::StatusOr<ExecutionResult> RunModules(CompilerInstance& compiler,
                                           const Job& job,
                                           const record::Plan& plan,
                                           const Environment& environment,
                                           Recording* recording) {
  if (HasUnwatchedPasses(job) &&
      (recording != nullptr || job.rewrite.stop_after_step != kNoLimit ||
       job.checks_rewrites() || !job.rewrite.filter.disabled.empty())) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "%s, so it cannot follow, check, count or disable their rewrites",
        kCannotWatchPasses));
  }
  if (job.input.has_stand_ins && !SuitsStandIns(job, plan))
    return Answer{AskForWeights()};
  environment.progress.Reset();
  return Execution(compiler, job, plan, environment, recording).Run();
}

absl::StatusOr<ExecutionResult> Execute(CompilerInstance& compiler,
                                        const Job& job,
                                        const record::Plan& plan,
                                        const Environment& environment) {
  // Fused locations are built from the trace.
  if (!job.trace.enabled && !job.output.fuse_locations) {
    return RunModules(compiler, job, plan, environment, /*recording=*/nullptr);
  }
  const bool reproduces_crash = ReproducesCrash(job, plan);
  if (reproduces_crash || plan.is_untraced() ||
      (HasUnwatchedPasses(job) && !job.output.fuse_locations)) {
    CANON_ASSIGN_OR_RETURN(
        ExecutionResult result,
        RunModules(compiler, job, plan, environment, /*recording=*/nullptr));
    if (auto* answer = std::get_if<Answer>(&result))
      answer->response.mutable_trace()->set_not_stored_reason(
          reproduces_crash     ? kLeftToMlir
          : plan.is_untraced() ? kTraceTooLarge
                               : kCannotWatchPasses);
    return result;
  }
  Recording recording(job, {.diffs = job.trace.diffs,
                            .ir = job.trace.ir,
                            .wants =
                                [&](int64_t step) {
                                  return step >=
                                         job.trace.in_response.first_step;
                                },
                            .max_bytes = Page::kMaxBytes});
  record::Run& run = recording.packer.run();
  if (job.trace.enabled) *run.mutable_request() = RequestToStore(job);
  CANON_ASSIGN_OR_RETURN(
      ExecutionResult result,
      RunModules(compiler, job, plan, environment, &recording));
  auto* answer = std::get_if<Answer>(&result);
  if (answer == nullptr ||
      answer->response.outcome() == v1::OUTCOME_NEEDS_WEIGHTS)
    return result;

  recording.tracer.Finish();
  if (!job.trace.enabled) return result;
  DescribeRun(job, plan, answer->response, run);
  v1::Trace& trace = *answer->response.mutable_trace() =
      InlineTrace(run, job.trace.in_response, recording.tracer.snapshots());
  if (absl::StatusOr<record::PackedRun> packed = PackRecording(recording);
      packed.ok()) {
    answer->run = *std::move(packed);
  } else {
    trace.set_not_stored_reason(std::string(packed.status().message()));
  }
  return result;
}

}  // namespace canon
