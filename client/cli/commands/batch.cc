#include "client/cli/commands/batch.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/batch.h"
#include "client/cli/commands/resolve_flags.h"
#include "client/cli/commands/signal_guard.h"
#include "client/cli/format/batch_report.h"
#include "client/cli/format/printed.h"
#include "client/cli/format/report.h"
#include "client/cli/format/text.h"
#include "client/connection.h"
#include "client/utf8.h"
#include "proto/messages/marks.h"
#include "proto/messages/proto_time.h"
#include "support/duration.h"
#include "support/files.h"

namespace canon::cli {
namespace {

namespace fs = std::filesystem;

// A file that already has these contents is left alone, so that its
// modification time triggers no rebuild.
absl::Status WriteIfDifferent(const fs::path& path,
                              const std::string& contents) {
  std::error_code error;
  if (fs::file_size(path, error) == contents.size() &&
      ReadInput(path).value_or("") == contents) {
    return absl::OkStatus();
  }
  if (fs::is_symlink(path, error)) {
    return WriteOutput(fs::weakly_canonical(path, error), contents);
  }
  // If the folder cannot be made, the write fails and reports the reason.
  fs::create_directories(path.parent_path(), error);
  return WriteOutput(fs::path(".") / path, contents);
}

// Reads the inputs of a batch and writes its outputs. Thread-safe.
class BatchJob {
 public:
  BatchJob(const BatchFlags& flags, const BatchInputs& inputs,
           Batch::Item item_template)
      : flags_(flags),
        inputs_(inputs),
        item_template_(std::move(item_template)),
        report_(inputs.size(), /*lists_changed=*/flags.check),
        signals_([this] {
          std::cerr << "canon: interrupted, at " +
                           FormatBatchSummary(report_.Finish());
        }) {}

  std::optional<Batch::Item> Next() {
    for (size_t index = next_++; index < inputs_.size(); index = next_++) {
      const std::string path = inputs_.InputAt(index);
      absl::StatusOr<std::string> input =
          ReadInput(path == kStandardStream ? "./-" : path);
      if (!input.ok()) {
        Fail({.path = path}, input.status().message());
        continue;
      }
      Batch::Item item = item_template_;
      item.set_id(absl::StrCat(index));
      v1::CanonicalizeRequest& request = *item.mutable_request();
      request.set_input_name(MaskInvalidUtf8(path));
      if (flags_.inputs.out_dir.empty() && input->starts_with(kBytecodeMagic)) {
        request.mutable_output_options()->set_emit_bytecode(true);
      }
      request.set_input(*std::move(input));
      return item;
    }
    return std::nullopt;
  }

  absl::Status Done(const Batch::Item& item,
                    const absl::StatusOr<v1::CanonicalizeResponse>& response) {
    const size_t index = std::stoul(item.id());
    // Every item has the same options, so bad options end the batch.
    if (absl::IsInvalidArgument(response.status())) return response.status();
    InputResult result = {.path = inputs_.InputAt(index)};
    if (!response.ok()) {
      refused_ = true;
      Fail(result,
           absl::StrCat(result.path, ": ", response.status().message()));
      return absl::OkStatus();
    }

    // Standard output has the summary, so all that passes print is a message.
    result.messages =
        FormatStandardError(*response) + MergeStandardOutput(*response, "");
    if (!response->trace().not_stored_reason().empty() &&
        !warned_.exchange(true)) {
      result.messages += FormatNotStored(response->trace());
    }
    if (response->summary().has_checks()) {
      result.checks = response->summary().checks();
    } else {
      result.messages += FormatChecks(item.request(), response->summary());
    }
    result.trace = &response->trace();
    result.cached = response->summary().cached();
    if (response->outcome() != v1::OUTCOME_OK) {
      Fail(result, /*error=*/"");
    } else if (const absl::Status written =
                   Write(index, item.request(), response->output());
               !written.ok()) {
      Fail(result, written.message());
    } else {
      const bool changed = response->summary().changed() &&
                           response->output() != item.request().input();
      result.outcome =
          changed ? InputResult::kChanged : InputResult::kUnchanged;
      result.recovered = response->summary().recoveries() > 0;
      report_.Add(result);
    }
    return absl::OkStatus();
  }

  BatchReport& report() { return report_; }

  // Returns whether the server refused an item or ran out of time on one.
  bool refused() const { return refused_; }

 private:
  absl::Status Write(size_t index, const v1::CanonicalizeRequest& request,
                     const std::string& output) {
    if (flags_.check) return absl::OkStatus();
    const absl::ReaderMutexLock lock(&signals_.write_mutex());
    if (!flags_.in_place)
      return WriteIfDifferent(inputs_.OutputAt(index), output);

    const std::string path = inputs_.InputAt(index);
    if (flags_.request.split_markers.empty() &&
        absl::StrContains(request.input(),
                          absl::StrCat("\n", kDefaultSplitMarker))) {
      return absl::InvalidArgumentError(
          "'" + path +
          "' would lose its split markers; pass --split-input-file");
    }
    if (ReadInput(fs::path(".") / path).value_or("") != request.input()) {
      return absl::AbortedError(
          "'" + path + "' has changed since it was read, and is left as it is");
    }
    return WriteIfDifferent(path, output);
  }

  // `error` is empty if the result's messages already explain the failure.
  void Fail(InputResult result, absl::string_view error) {
    std::string& text = result.messages;
    if (!error.empty()) text += "canon: error: " + Printable(error) + "\n";
    // The locations in its diagnostics may all name other files.
    if (!absl::StrContains(text, result.path)) {
      text += "canon: error: " + Printable(result.path) + " has no output\n";
    }
    report_.Add(result);
  }

  const BatchFlags& flags_;
  const BatchInputs& inputs_;
  const Batch::Item item_template_;
  BatchReport report_;
  SignalGuard signals_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> refused_ = false;
  std::atomic<bool> warned_ = false;
};

absl::StatusOr<Batch::Item> MakeItemTemplate(const SharedFlags& shared,
                                             RequestFlags flags,
                                             bool profile_patterns) {
  if (flags.no_trace && profile_patterns)
    return absl::InvalidArgumentError("--no-trace leaves no trace to show");
  if (!flags.HasPasses()) flags.passes = {"canonicalize"};
  // A local server's traces end with it, so nobody could ask for them.
  flags.no_trace |= shared.IsLocal() && !profile_patterns;
  Batch::Item item_template;
  CANON_ASSIGN_OR_RETURN(*item_template.mutable_request(), MakeOptions(flags));
  if (profile_patterns)
    item_template.mutable_request()
        ->mutable_trace_options()
        ->set_profile_patterns(true);
  CANON_ASSIGN_OR_RETURN(const absl::Duration timeout,
                         ParsePositiveDuration("--timeout", flags.timeout));
  if (timeout != absl::InfiniteDuration())
    *item_template.mutable_timeout() = ToProto(timeout);
  return item_template;
}

// Returns enough streams to give each replica one.
int DefaultStreams(const SharedFlags& shared) {
  const int usual = Batch().streams;
  if (shared.NamedServer().empty()) return usual;
  const absl::StatusOr<Client> client = shared.Connect();
  if (!client.ok()) return usual;  // The streams will report the error.
  return std::max(usual,
                  static_cast<int>(ConnectionOf(*client).addresses().size()));
}

Result PrintSummary(const SharedFlags& shared, const BatchFlags& flags,
                    v1::BatchSummary summary) {
  // JSON must be UTF-8. Text keeps a path's bytes, so that a script can use it.
  if (shared.wants_json()) {
    for (auto* paths :
         {summary.mutable_failed_inputs(), summary.mutable_changed_inputs()}) {
      for (std::string& path : *paths) path = MaskInvalidUtf8(path);
    }
  }
  return shared.Report(summary, [&] {
    if (!flags.check) return FormatBatchSummary(summary);
    std::cerr << FormatBatchSummary(summary);
    std::string list;
    for (const std::string& path : summary.changed_inputs())
      list += path + "\n";
    return list;
  });
}

}  // namespace

Result BatchCommand(const SharedFlags& shared, BatchFlags flags) {
  if (int{!flags.inputs.out_dir.empty()} + int{flags.in_place} +
          int{flags.check} !=
      1) {
    return absl::InvalidArgumentError(
        "batch takes one of --out-dir=DIR, --in-place and --check");
  }
  if (flags.in_place &&
      (flags.request.elide_elements || flags.request.elide_resources ||
       !flags.request.verify_diagnostics.empty())) {
    return absl::InvalidArgumentError(
        "--in-place would lose what --mlir-elide-* or --verify-diagnostics "
        "leaves out");
  }
  shared.local_servers->workers.reset();
  // Invalid IR must never replace an input.
  flags.request.verify_each |= flags.in_place;
  CANON_ASSIGN_OR_RETURN(
      const std::optional<v1::Flag> denied,
      ResolveFlags(shared, flags.request, flags.inputs.arguments));
  CANON_RETURN_IF_ERROR(Refuse(denied));
  CANON_RETURN_IF_ERROR(RefuseWrittenFiles(flags.request));
  if (flags.in_place && !flags.request.options.empty()) {
    return absl::InvalidArgumentError(
        "--in-place does not take " + flags.request.options.front() +
        ", which may leave something out; use --out-dir");
  }
  CANON_ASSIGN_OR_RETURN(
      Batch::Item item_template,
      MakeItemTemplate(shared, flags.request, flags.profile_patterns));
  CANON_ASSIGN_OR_RETURN(const BatchInputs inputs,
                         BatchInputs::Find(flags.inputs));
  if (inputs.size() == 0) {
    std::cerr << "canon: warning: there is no .mlir or .mlirbc file to do\n";
  }

  BatchJob job(flags, inputs, std::move(item_template));
  const absl::Status status = RunBatch({
      .connect = [&](const absl::Status& lost) { return shared.Connect(lost); },
      .next = [&] { return job.Next(); },
      .done = [&](const Batch::Item& item,
                  const auto& response) { return job.Done(item, response); },
      .streams = flags.streams > 0 ? flags.streams : DefaultStreams(shared),
  });
  const v1::BatchSummary summary = job.report().Finish();
  if (status.ok() || summary.changed() + summary.unchanged() > 0) {
    CANON_RETURN_IF_ERROR(PrintSummary(shared, flags, summary).status());
  }
  CANON_RETURN_IF_ERROR(status);
  if (job.refused()) return ExitStatus::kServerFailed;
  return summary.failed() > 0 || !summary.changed_inputs().empty()
             ? ExitStatus::kBadInput
             : ExitStatus::kDone;
}

}  // namespace canon::cli
