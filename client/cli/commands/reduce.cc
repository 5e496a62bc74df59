#include "client/cli/commands/reduce.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands/resolve_flags.h"
#include "client/cli/commands/test_command.h"
#include "client/cli/format/printed.h"
#include "client/cli/format/text.h"
#include "client/cli/reduce/reducer.h"
#include "client/cli/reduce/reproducer.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

using Request = v1::CanonicalizeRequest;

bool NamesRun(const std::string& input) {
  constexpr size_t kMinDigits = 4;
  constexpr size_t kMaxDigits = 16;
  std::error_code ignored;
  return (input == "last" ||
          (input.size() >= kMinDigits && input.size() <= kMaxDigits &&
           std::ranges::all_of(input, absl::ascii_isxdigit))) &&
         !std::filesystem::exists(input, ignored);
}

absl::StatusOr<Request> RequestOfRun(const SharedFlags& shared,
                                     const RequestFlags& flags) {
  if (flags.HasPasses() || !flags.options.empty())
    return absl::InvalidArgumentError(
        "a stored run has its passes and flags already");
  v1::GetRunRequest request;
  request.set_run_id(flags.input);
  request.set_include_request(true);
  CANON_ASSIGN_OR_RETURN(v1::GetRunResponse found,
                         shared.WithClient([&](const Client& client) {
                           return client.GetRun(request);
                         }));
  if (!found.has_request())
    return absl::UnimplementedError("the server is too old to reduce a run");
  return std::move(*found.mutable_request());
}

absl::StatusOr<Request> RequestOfFile(RequestFlags flags, bool has_test) {
  if (!flags.HasPasses() && !has_test) flags.passes = {"canonicalize"};
  CANON_ASSIGN_OR_RETURN(Request request, MakeNamedRequest(flags));
  CANON_ASSIGN_OR_RETURN(*request.mutable_input(), ReadInput(flags.input));
  return request;
}

// Returns a request for each module of the input.
std::vector<Request> Pieces(Request request) {
  request.set_bypass_cache(true);
  request.clear_trace_options();
  request.mutable_trace_options()->set_enabled(false);
  request.mutable_output_options()->clear_locations();
  request.mutable_output_options()->clear_split_marker();
  request.mutable_input_options()->clear_verify_diagnostics();
  // A recovery names its culprit in fields, where an error does so in words.
  v1::Config& config = *request.mutable_config();
  config.clear_strict();
  if (config.check_rewrites() != v1::CHECK_REWRITES_UNSPECIFIED)
    config.set_check_rewrites(v1::CHECK_REWRITES_SKIP);
  const std::string marker = std::exchange(
      *request.mutable_input_options()->mutable_split_marker(), "");
  if (marker.empty()) return {request};
  const std::string input = std::exchange(*request.mutable_input(), "");
  std::vector<Request> pieces;
  for (const absl::string_view piece : absl::StrSplit(input, marker))
    pieces.emplace_back(request).set_input(std::string(piece));
  return pieces;
}

struct Goal {
  Request request;
  Interestingness is_interesting;
};

absl::Status RefuseInvalid(const v1::CanonicalizeResponse& response) {
  if (response.outcome() == v1::OUTCOME_OK || !SymptomsOf(response).empty())
    return absl::OkStatus();
  std::cerr << FormatStandardError(response);
  return absl::InvalidArgumentError(
      "only an input that is valid can be reduced");
}

absl::StatusOr<Goal> KeepWhatGoesWrong(std::vector<Request> pieces,
                                       const Sender& send) {
  for (const bool checks : {false, true}) {
    for (Request& piece : pieces) {
      if (checks)
        piece.mutable_config()->set_check_rewrites(v1::CHECK_REWRITES_SKIP);
      CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse response,
                             send(piece));
      if (pieces.size() == 1) CANON_RETURN_IF_ERROR(RefuseInvalid(response));
      const std::vector<Symptom> symptoms = SymptomsOf(response);
      if (symptoms.empty()) continue;
      std::cerr << "canon: keeping this: "
                << Printable(symptoms[0].description[0]) << "\n";
      return Goal{
          piece,
          [&send, signature = symptoms[0].signature](const Request& candidate)
              -> absl::StatusOr<std::optional<Symptom>> {
            const absl::StatusOr<v1::CanonicalizeResponse> answer =
                send(candidate);
            if (absl::IsUnavailable(answer.status())) return answer.status();
            for (Symptom& each :
                 answer.ok() ? SymptomsOf(*answer) : std::vector<Symptom>()) {
              if (each.signature == signature) return std::move(each);
            }
            return std::nullopt;
          }};
    }
  }
  return absl::InvalidArgumentError(
      "nothing goes wrong with this input, not even under --check-rewrites; "
      "say with --test what to keep");
}

// These are the test's results on a module, and on what the passes make of it.
using TestResults = std::pair<bool, bool>;

absl::StatusOr<std::optional<TestResults>> RunTests(const Request& request,
                                                    const Sender& send,
                                                    const std::string& command,
                                                    bool tests_input) {
  const absl::StatusOr<v1::CanonicalizeResponse> response = send(request);
  if (absl::IsUnavailable(response.status())) return response.status();
  if (!response.ok() || response->outcome() != v1::OUTCOME_OK)
    return std::nullopt;
  CANON_ASSIGN_OR_RETURN(const TestResult after,
                         RunTestCommand(command, response->output()));
  if (!tests_input) return TestResults(!after.passed, after.passed);
  CANON_ASSIGN_OR_RETURN(const TestResult before,
                         RunTestCommand(command, request.input()));
  return TestResults(before.passed, after.passed);
}

absl::StatusOr<Goal> KeepTestResult(const std::vector<Request>& pieces,
                                    const Sender& send,
                                    const std::string& command) {
  if (pieces.size() > 1)
    return absl::InvalidArgumentError(
        "--test takes one module, and no split input");
  const Request& request = pieces[0];
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse response,
                         send(request));
  CANON_RETURN_IF_ERROR(RefuseInvalid(response));
  CANON_ASSIGN_OR_RETURN(
      const std::optional<TestResults> first,
      RunTests(request, send, command, /*tests_input=*/true));
  if (!first)
    return absl::InvalidArgumentError(
        "the passes fail, so there is no output to test; without --test, that "
        "failure is kept");
  // If the passes change the result, a module that lacks what the test looks
  // for must not do.
  const bool tests_input = first->first != first->second;
  const TestResults wanted(!first->second, first->second);
  const std::string what =
      std::string("the test ") + (wanted.second ? "passes" : "fails") +
      (tests_input ? " on the output, but not on the input" : "");
  std::cerr << "canon: keeping this: " << what << "\n";
  return Goal{
      request,
      [=, &send](
          const Request& candidate) -> absl::StatusOr<std::optional<Symptom>> {
        CANON_ASSIGN_OR_RETURN(const std::optional<TestResults> results,
                               RunTests(candidate, send, command, tests_input));
        return results == wanted ? std::optional(Symptom{.signature = what})
                                 : std::nullopt;
      }};
}

}  // namespace

Result Reduce(const SharedFlags& shared, OptFlags flags,
              const std::string& test_command) {
  if (shared.wants_json())
    return absl::InvalidArgumentError(
        "a reproducer is text, and has no JSON form");
  RequestFlags& own = flags.request;
  CANON_ASSIGN_OR_RETURN(const std::optional<v1::Flag> denied,
                         ResolveFlags(shared, own));
  CANON_RETURN_IF_ERROR(Refuse(denied));
  CANON_RETURN_IF_ERROR(RefuseWrittenFiles(own));
  CANON_ASSIGN_OR_RETURN(Request request,
                         NamesRun(own.input)
                             ? RequestOfRun(shared, own)
                             : RequestOfFile(own, !test_command.empty()));
  const Sender send = [&](const Request& each) {
    return Send(shared, own, each);
  };
  std::vector<Request> pieces = Pieces(std::move(request));
  CANON_ASSIGN_OR_RETURN(const Goal goal,
                         test_command.empty()
                             ? KeepWhatGoesWrong(std::move(pieces), send)
                             : KeepTestResult(pieces, send, test_command));
  CANON_ASSIGN_OR_RETURN(
      const Reduced reduced,
      ReduceRequest(goal.request, send, goal.is_interesting, std::cerr));
  if (!reduced.kept.empty())
    std::cerr << "canon: warning: it goes wrong only with some of its "
              << absl::StrJoin(reduced.kept, " and ")
              << ", so look at those before you share it\n";
  CANON_RETURN_IF_ERROR(WriteOutput(flags.output, FormatReproducer(reduced)));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
