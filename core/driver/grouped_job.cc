#include "core/driver/grouped_job.h"

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/driver/describe_run.h"
#include "core/driver/parallel_strategy.h"
#include "core/groups/cut.h"
#include "core/groups/merge_groups.h"
#include "core/groups/outputs.h"
#include "core/ir/find.h"
#include "core/parallel/functions.h"
#include "core/trace/compression.h"
#include "proto/messages/proto_time.h"
#include "support/status_macros.h"

namespace canon {
namespace {

bool OptionsSuitGroups(const Job& job) {
  // Locations would have a group's lines. The generic form numbers values
  // across functions.
  const OutputFormat& format = job.output.format;
  if (format.has_locations() || format.printing.shouldPrintGenericOpForm() ||
      job.output.fuse_locations || job.input.has_stand_ins ||
      job.checks_rewrites() || job.reduction || !job.arguments.empty() ||
      !job.files.empty() || !job.pdl_patterns.empty() ||
      !job.transform_scripts.empty() ||
      job.input.verify_diagnostics != v1::VERIFY_DIAGNOSTICS_UNSPECIFIED)
    return false;
  if (!job.pipeline) return SuitsRewritingByFunction(job);
  // Whether a disabled pattern was ever tried is a matter of the whole module.
  return RunsOnlyOnFunctions(*job.pipeline) &&
         job.rewrite.filter.disabled.empty() &&
         job.rewrite.stop_after_step == kNoLimit && !job.trace.diffs &&
         !job.trace.ir && !job.trace.profile_patterns;
}

bool TextSuitsGroups(const Job& job, const Source& source) {
  const Source::Pieces pieces = source.Split(job.input.split_marker);
  // A carriage return by itself ends a comment, but not a line.
  return !source.is_bytecode() && !source.contents().contains('\r') &&
         !source.IsWideText() && !source.FindInvalidUtf8() &&
         pieces.modules.size() == 1 && pieces.near_misses.empty() &&
         Find(source.contents(), "distinct[") == llvm::StringRef::npos;
}

// Returns what all groups' requests have in common.
v1::CanonicalizeRequest OptionsForGroups(const Job& job) {
  v1::CanonicalizeRequest options;
  if (!job.is_anonymous) options.set_input_name(job.input.name);
  *options.mutable_config() = job.request.config();
  options.set_pass_pipeline(job.request.pass_pipeline());
  *options.mutable_input_options() = job.request.input_options();
  options.mutable_input_options()->clear_split_marker();
  *options.mutable_output_options() = job.request.output_options();
  options.mutable_trace_options()->set_enabled(job.trace.enabled);
  return options;
}

void AddTimes(const v1::PhaseTimes& times, v1::PhaseTimes& sum) {
  const auto add = [](const google::protobuf::Duration& more,
                      google::protobuf::Duration* total) {
    *total = ToProto(FromProto(*total) + FromProto(more));
  };
  add(times.setup(), sum.mutable_setup());
  add(times.parse(), sum.mutable_parse());
  add(times.verify_input(), sum.mutable_verify_input());
  add(times.rewrite(), sum.mutable_rewrite());
  add(times.verify_output(), sum.mutable_verify_output());
  add(times.print(), sum.mutable_print());
}

absl::StatusOr<std::string> JoinUsages(const GroupedJob::Results& results) {
  record::Usage whole;
  std::map<std::tuple<std::string, std::string, std::string>,
           record::PatternUse*>
      uses;
  std::set<std::string> other_steps;
  for (const record::GroupResult& each : results) {
    record::Usage usage;
    if (!Decompress(each.packed().usage(), usage))
      return absl::DataLossError("a group's trace is damaged");
    for (record::PatternUse& use : *usage.mutable_patterns()) {
      record::PatternUse*& sum = uses[{use.pass(), use.name(), use.op()}];
      if (sum == nullptr) sum = whole.add_patterns();
      use.set_steps(use.steps() + sum->steps());
      if (!use.labels().empty()) sum->clear_labels();
      sum->MergeFrom(use);
    }
    other_steps.insert(usage.other_steps().begin(), usage.other_steps().end());
  }
  for (const std::string& name : other_steps) whole.add_other_steps(name);
  return Compress(whole);
}

}  // namespace

std::unique_ptr<GroupedJob> GroupedJob::From(const Job& job,
                                             const CompilerInstance& compiler,
                                             Sizes sizes) {
  if (job.input.bytes.size() < sizes.min_input_bytes || !OptionsSuitGroups(job))
    return nullptr;
  const Source source(job.input.bytes);
  if (!TextSuitsGroups(job, source)) return nullptr;
  std::optional<CutModule> cut =
      CutIntoGroups(source.contents(), sizes.group_bytes);
  if (!cut) return nullptr;

  auto grouped = std::make_unique<GroupedJob>(job);
  if (job.trace.enabled) {
    grouped->packed_request_ = std::async(std::launch::async, [&job] {
      record::Run run;
      *run.mutable_request() = RequestToStore(job);
      return Compress(run);
    });
  }
  const std::optional<DialectLoadOrder> load_order =
      GuessLoadOrder(source.contents(), compiler.registry());
  // A script's sequences are verified together, for recursion.
  if (!load_order || llvm::any_of(*load_order, [&](llvm::StringRef each) {
        return each == "transform" || !compiler.IsFunctionLocal(each);
      }))
    return nullptr;
  const v1::CanonicalizeRequest options = OptionsForGroups(job);
  for (auto& [text, group, line_offset] : cut->groups) {
    group.mutable_load_order()->Add(load_order->begin(), load_order->end());
    grouped->parts_.push_back({options, std::move(group), line_offset});
    grouped->parts_.back().request.set_input(std::move(text));
  }
  grouped->header_line_ = cut->header_line;
  return grouped;
}

Job GroupedJob::JobAt(size_t index) const {
  // The whole job had the same options.
  return *Job::From(parts_[index].request,
                    whole_.is_anonymous ? Naming::kAnonymous : Naming::kNamed,
                    whole_.input.max_nesting);
}

std::optional<Answer> GroupedJob::Join(const Results& results) {
  std::optional<v1::Summary> summary = Summarize(results);
  if (!summary || !ConfirmsLoadOrder(results)) return std::nullopt;
  std::vector<const record::GroupOutput*> outputs;
  for (const record::GroupResult& each : results)
    outputs.push_back(&each.output());
  JoinedOutput joined = JoinOutputs(outputs);

  Answer answer;
  answer.response.set_outcome(v1::OUTCOME_OK);
  *answer.response.mutable_summary() = *std::move(summary);
  record::Run run;
  run.set_output_text(std::move(joined.text));
  if (whole_.trace.enabled) {
    record::Op& module = *run.add_ops();
    module.mutable_input()->set_line(header_line_);
    module.mutable_output()->set_line(joined.header_line);
    for (const auto& [part, output_offset] :
         llvm::zip(parts_, joined.line_offsets)) {
      record::GroupPlace& place = *run.add_group_places();
      place.set_input_lines(part.line_offset);
      place.set_output_lines(output_offset);
    }
    if (const absl::Status traced = Trace(results, run, answer); !traced.ok())
      answer.response.mutable_trace()->set_not_stored_reason(
          std::string(traced.message()));
  }
  answer.response.set_output(std::move(*run.mutable_output_text()));
  return answer;
}

std::optional<v1::Summary> GroupedJob::Summarize(const Results& results) const {
  v1::Summary summary;
  Iterations iterations;
  std::vector<FunctionTrace> layouts;
  for (const record::GroupResult& each : results) {
    summary.set_changed(summary.changed() || each.summary().changed());
    summary.set_iterations(summary.iterations() + each.summary().iterations());
    AddTimes(each.summary().times(), *summary.mutable_times());
    iterations.Add(
        {{each.changing_iterations().begin(), each.changing_iterations().end()},
         each.last_busy_iteration()});
    layouts.push_back(LayoutOf(each.layout()));
  }
  summary.set_steps(TotalOf(PlaceTraces(layouts)).steps);
  summary.set_converged(true);
  if (whole_.pipeline) return summary;

  const std::optional<RewriteResult> rewrite =
      iterations.Conclude(whole_.rewrite.max_iterations);
  if (!rewrite || rewrite->ran_out_of_iterations) return std::nullopt;
  summary.set_iterations(rewrite->iterations);
  return summary;
}

bool GroupedJob::ConfirmsLoadOrder(const Results& results) const {
  return llvm::all_of(GroupAt(0).load_order(), [&](const std::string& dialect) {
    return llvm::any_of(results, [&](const record::GroupResult& each) {
      return llvm::is_contained(each.dialects(), dialect);
    });
  });
}

absl::Status GroupedJob::Trace(const Results& results, record::Run& run,
                               Answer& answer) {
  DescribeRun(whole_, /*plan=*/{}, answer.response, run);
  // A server of format 3 may still be reading the store. It refuses a record
  // that has no info, where it would misread this one.
  record::PackedRun packed;
  packed.set_allocated_info(run.release_info());
  CANON_ASSIGN_OR_RETURN(const std::string last_frame, Compress(run));
  CANON_ASSIGN_OR_RETURN(*packed.mutable_blob(), packed_request_.get());
  for (const record::GroupResult& each : results) {
    packed.mutable_blob()->append(each.packed().blob());
    for (const auto& [pattern, steps] : each.packed().patterns())
      (*packed.mutable_patterns())[pattern] += steps;
  }
  packed.mutable_blob()->append(last_frame);
  CANON_ASSIGN_OR_RETURN(*packed.mutable_usage(), JoinUsages(results));
  CANON_RETURN_IF_ERROR(DecompressedSize(packed.blob()).status());

  v1::Trace& trace = *answer.response.mutable_trace();
  if (const InlineTraceOptions& wanted = whole_.trace.in_response;
      wanted.fusions || wanted.steps) {
    google::protobuf::Arena arena;
    auto& merged = *google::protobuf::Arena::CreateMessage<record::Run>(&arena);
    if (!Decompress(packed.blob(), merged))
      return absl::DataLossError("a group's trace is damaged");
    *merged.mutable_info() = packed.info();
    MergeGroups(merged);
    trace = InlineTrace(merged, wanted, /*snapshots=*/{});
  }
  answer.run = std::move(packed);
  return absl::OkStatus();
}

}  // namespace canon
