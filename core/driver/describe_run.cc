#include "core/driver/describe_run.h"

#include "absl/strings/str_format.h"
#include "core/driver/compiler_instance.h"
#include "core/ir/input_name.h"
#include "llvm/Support/xxhash.h"
#include "proto/transport/version.h"

namespace canon {
namespace {

std::string DigestOf(llvm::StringRef text) {
  return absl::StrFormat("%016x", llvm::xxh3_64bits(text));
}

}  // namespace

v1::CanonicalizeRequest RequestToStore(const Job& job) {
  v1::CanonicalizeRequest request = job.request;
  if (job.is_anonymous) {
    request.set_input_name(kAnonymousInput);
    request.clear_labels();
  }
  return request;
}

void DescribeRun(const Job& job, const record::Plan& plan,
                 const v1::CanonicalizeResponse& response, record::Run& run) {
  v1::RunInfo& info = *run.mutable_info();
  info.set_input_name(job.input.name);
  if (!job.is_anonymous) *info.mutable_labels() = job.request.labels();
  *info.mutable_config() = job.request.config();
  info.set_pass_pipeline(job.request.pass_pipeline());
  info.set_outcome(response.outcome());
  *info.mutable_summary() = response.summary();
  info.set_input_digest(DigestOf(job.request.input()));
  info.set_output_digest(DigestOf(run.output_text()));
  info.set_version(kVersion);
  info.set_mlir_version(CompilerInstance::MlirVersion());
  *run.mutable_diagnostics() = response.diagnostics();
  *run.mutable_recoveries() = response.recoveries();
  *run.mutable_plan() = plan;
  run.mutable_plan()->clear_serial();
}

}  // namespace canon
