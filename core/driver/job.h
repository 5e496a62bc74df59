// What a request means, once its options are checked.
//
// This is the one place that reads a request's options. A job is immutable, so
// it is thread-safe. It borrows the request.

#ifndef CANON_CORE_DRIVER_JOB_H_
#define CANON_CORE_DRIVER_JOB_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/driver/engine_options.h"
#include "core/ir/module.h"
#include "core/passes/attachments.h"
#include "core/passes/pipeline.h"
#include "core/query/inline_trace.h"
#include "core/rewrite/options.h"

namespace canon {

class CompilerInstance;

// An anonymous job keeps its request's name and labels out of the result, which
// can then answer the same request under any name. See core/query/naming.h.
enum class Naming : uint8_t { kNamed, kAnonymous, kAnonymousIfNameIsUnused };

struct Job {
  struct Input {
    const std::string& bytes;
    std::string name;           // Diagnostics call the input this.
    std::string location_name;  // Locations call it this.
    std::string split_marker;
    bool allow_unregistered_dialects;
    v1::VerifyDiagnostics verify_diagnostics;
    int max_nesting;
    bool has_stand_ins;
  };

  struct Output {
    OutputFormat format;
    std::string split_marker;
    bool fuse_locations;
  };

  struct Trace {
    bool enabled;
    bool diffs;
    bool ir;
    bool profile_patterns;
    InlineTraceOptions in_response;
  };

  // Checks every option but the names of patterns, passes and flags.
  static absl::StatusOr<Job> From(const v1::CanonicalizeRequest& request,
                                  Naming naming = Naming::kNamed,
                                  int max_nesting = kDefaultMaxNesting);

  // Checks those names.
  absl::Status CheckNames(CompilerInstance& compiler) const;

  // Returns whether an execution sets the flags or the files of its process.
  bool NeedsOwnProcess() const;

  // Returns whether a pass may leave something in a global, or find it there.
  bool MayUseGlobals() const { return pipeline && MayKeepState(*pipeline); }

  // Passes, attachments and stand-ins may leave things in the context.
  bool MayReuseContext() const {
    return pdl_patterns.empty() && !input.has_stand_ins && !reduction &&
           !(pipeline && MayChangeContext(*pipeline));
  }

  bool checks_rewrites() const {
    return check_rewrites != v1::CHECK_REWRITES_UNSPECIFIED;
  }

  // Returns whether one of `arguments` starts with `prefix`.
  bool HasFlag(llvm::StringRef prefix) const;

  // Returns whether a crash or invalid IR is to end in MLIR's own report and
  // reproducer, and not in a recovery.
  bool WantsCrashReproducer() const;

  // This is for hashing, sending and storing the job, and not for its options.
  const v1::CanonicalizeRequest& request;
  const bool is_anonymous;

  const Input input;
  const std::optional<Pipeline> pipeline;
  // Without a pipeline, these are the options of the one canonicalization. With
  // one, only their location policy, the disabled patterns and the step to
  // stop after count.
  const RewriteOptions rewrite;
  // This says whether a faulty rewrite fails its module, and is not left out.
  const bool is_strict;
  const v1::CheckRewrites check_rewrites;
  // If there is one, it takes the place of all rewriting.
  const std::optional<v1::Reduction> reduction;
  const std::vector<Attachment> transform_scripts;
  const std::vector<Attachment> pdl_patterns;
  // These are the contents of the files that flags and passes name, by path.
  const std::map<std::string, llvm::StringRef> files;
  const Output output;
  const Trace trace;
  // If the request has flags, this is its whole command line for MlirOptMain,
  // and there is a pipeline, if only an empty one.
  const std::vector<std::string> arguments;
};

// Returns the name that the user knows the input by.
std::string InputName(const v1::CanonicalizeRequest& request);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_JOB_H_
