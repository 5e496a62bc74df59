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
#include "client/cli/commands/signal_guard.h"
#include "client/cli/format/batch_report.h"
#include "client/cli/format/report.h"
#include "client/cli/format/text.h"
#include "client/replicas.h"
#include "proto/messages/marks.h"
#include "proto/messages/proto_time.h"
#include "support/duration.h"
#include "support/files.h"

namespace canon::cli {
namespace {

namespace fs = std::filesystem;

// Leaves a file that has these contents alone, so that its time stays.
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
  fs::create_directories(path.parent_path(), error);  // The write says why not.
  return WriteOutput(fs::path(".") / path, contents);
}

class Job {
 public:
  Job(const BatchFlags& flags, const BatchInputs& inputs, Batch::Item model)
      : flags_(flags),
        inputs_(inputs),
        model_(std::move(model)),
        report_(inputs.size()),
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
        Fail(index, input.status(), {}, "");
        continue;
      }
      Batch::Item item = model_;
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
    // Every item has the same options.
    if (absl::IsInvalidArgument(response.status())) return response.status();
    if (!response.ok()) {
      refused_ = true;
      Fail(index,
           absl::UnknownError(absl::StrCat(inputs_.InputAt(index), ": ",
                                           response.status().message())),
           {}, "");
      return absl::OkStatus();
    }

    std::string text;
    for (const v1::Diagnostic& diagnostic : response->diagnostics()) {
      text += FormatDiagnostic(diagnostic);
    }
    if (!response->trace().not_stored_reason().empty() &&
        !warned_.exchange(true)) {
      text += FormatNotStored(response->trace());
    }
    v1::BatchSummary one;
    one.set_cached(response->summary().cached() ? 1 : 0);
    if (response->outcome() != v1::OUTCOME_OK) {
      Fail(index, absl::OkStatus(), one, text);
    } else if (const absl::Status written =
                   Write(index, item.request(), response->output());
               !written.ok()) {
      Fail(index, written, one, text);
    } else {
      const bool changed = response->summary().changed() &&
                           response->output() != item.request().input();
      one.set_changed(changed ? 1 : 0);
      one.set_unchanged(changed ? 0 : 1);
      one.set_recovered(response->summary().recoveries() > 0 ? 1 : 0);
      if (changed && flags_.check)
        one.add_changed_inputs(item.request().input_name());
      report_.Add(one, text);
    }
    return absl::OkStatus();
  }

  BatchReport& report() { return report_; }

  // Whether the server refused an item, or ran out of time on one.
  bool refused() const { return refused_; }

 private:
  absl::Status Write(size_t index, const v1::CanonicalizeRequest& request,
                     const std::string& output) {
    if (flags_.check) return absl::OkStatus();
    const absl::ReaderMutexLock lock(&signals_.writing());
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

  // `error` is OK if `text` says it all.
  void Fail(size_t index, const absl::Status& error, v1::BatchSummary one,
            std::string text) {
    const std::string path = inputs_.InputAt(index);
    if (!error.ok())
      text += "canon: error: " + Printable(error.message()) + "\n";
    // Its locations may all name other files.
    if (!absl::StrContains(text, path)) {
      text += "canon: error: " + Printable(path) + " has no output\n";
    }
    one.set_failed(1);
    one.add_failed_inputs(MaskInvalidUtf8(path));
    report_.Add(one, text);
  }

  const BatchFlags& flags_;
  const BatchInputs& inputs_;
  const Batch::Item model_;
  BatchReport report_;
  SignalGuard signals_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> refused_ = false;
  std::atomic<bool> warned_ = false;
};

absl::StatusOr<Batch::Item> MakeModel(const SharedFlags& shared,
                                      RequestFlags flags) {
  if (!flags.HasPasses()) flags.passes = {"canonicalize"};
  flags.no_trace |= shared.IsLocal();  // Nobody could ask for the traces.
  Batch::Item model;
  CANON_ASSIGN_OR_RETURN(*model.mutable_request(), MakeOptions(flags));
  CANON_ASSIGN_OR_RETURN(const absl::Duration timeout,
                         ParsePositiveDuration("--timeout", flags.timeout));
  if (timeout != absl::InfiniteDuration())
    *model.mutable_timeout() = ToProto(timeout);
  return model;
}

int DefaultStreams(const SharedFlags& shared) {
  return std::max(Batch().streams,
                  static_cast<int>(CountReplicas(shared.NamedServer())));
}

Result Conclude(const SharedFlags& shared, const BatchFlags& flags,
                const v1::BatchSummary& summary) {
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

Result BatchCommand(const SharedFlags& shared, const BatchFlags& flags) {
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
  CANON_ASSIGN_OR_RETURN(Batch::Item model, MakeModel(shared, flags.request));
  CANON_ASSIGN_OR_RETURN(const BatchInputs inputs,
                         BatchInputs::Find(flags.inputs));
  if (inputs.size() == 0) {
    std::cerr << "canon: warning: there is no .mlir or .mlirbc file to do\n";
  }
  shared.local_server->workers.reset();

  Job job(flags, inputs, std::move(model));
  const absl::Status status = RunBatch({
      .connect = [&](const absl::Status& lost) { return shared.Connect(lost); },
      .next = [&] { return job.Next(); },
      .done = [&](const Batch::Item& item,
                  const auto& response) { return job.Done(item, response); },
      .streams = flags.streams > 0 ? flags.streams : DefaultStreams(shared),
  });
  const v1::BatchSummary summary = job.report().Finish();
  if (status.ok() || summary.changed() + summary.unchanged() > 0) {
    CANON_RETURN_IF_ERROR(Conclude(shared, flags, summary).status());
  }
  CANON_RETURN_IF_ERROR(status);
  if (job.refused()) return ExitStatus::kServerFailed;
  return summary.failed() > 0 || !summary.changed_inputs().empty()
             ? ExitStatus::kBadInput
             : ExitStatus::kDone;
}

}  // namespace canon::cli
