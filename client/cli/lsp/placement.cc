#include "client/cli/lsp/placement.h"

#include <map>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "client/cli/lsp/lexing.h"

namespace canon::cli {
namespace {

using Places = std::vector<std::optional<v1::Position>>;

std::optional<v1::Position> PlaceIn(const std::string& input_name,
                                    const v1::Diagnostic& diagnostic) {
  const v1::Location& at = diagnostic.location();
  if (at.file() != input_name || at.line() == 0) return std::nullopt;
  v1::Position position;
  position.set_line(at.line());
  position.set_column(at.column());
  return position;
}

bool IsOneParseError(const v1::CanonicalizeResponse& response) {
  return response.outcome() == v1::OUTCOME_PARSE_FAILED &&
         response.diagnostics_size() == 1;
}

std::map<std::string, std::vector<int>> IndexByMessage(
    const v1::CanonicalizeResponse& response) {
  std::map<std::string, std::vector<int>> indices;
  for (int i = 0; i < response.diagnostics_size(); ++i)
    indices[response.diagnostics(i).message()].push_back(i);
  return indices;
}

// The same run without locations has the same diagnostics, each at its op's own
// place. Unlike the trace, that also serves for an input that does not verify.
void PlaceByRunningAgain(const Runner& runner, v1::CanonicalizeRequest request,
                         std::string blanked,
                         const v1::CanonicalizeResponse& response,
                         Places& places) {
  request.set_input(std::move(blanked));
  request.mutable_trace_options()->set_enabled(false);
  const absl::StatusOr<v1::CanonicalizeResponse> again = runner.Run(request);
  if (!again.ok()) return;
  auto twins = IndexByMessage(*again);
  for (const auto& [message, indices] : IndexByMessage(response)) {
    const std::vector<int>& others = twins[message];
    // With one more or less, it is not known which is which.
    if (others.size() != indices.size()) continue;
    for (size_t i = 0; i < indices.size(); ++i) {
      places[indices[i]] =
          PlaceIn(request.input_name(), again->diagnostics(others[i]));
    }
  }
}

// The trace knows the root of a step even after a pass has stripped its
// location.
std::optional<v1::Position> PlaceByStep(const Runner& runner,
                                        const std::string& run_id,
                                        absl::string_view message) {
  int number = 0;
  if (run_id.empty() || !absl::ConsumePrefix(&message, "miscompile in step ") ||
      !absl::SimpleAtoi(message.substr(0, message.find(':')), &number)) {
    return std::nullopt;
  }
  v1::ListStepsRequest request;
  request.set_run_id(run_id);
  request.mutable_filter()->set_number(number);
  const absl::StatusOr<v1::ListStepsResponse> found =
      runner.own_server().WithClient(
          [&](const Client& client) { return client.ListSteps(request); });
  if (!found.ok() || found->steps().empty()) return std::nullopt;
  const v1::Position& root = found->steps(0).root().input();
  return root.line() == 0 ? std::nullopt : std::optional(root);
}

}  // namespace

Places PlaceDiagnostics(const Runner& runner,
                        const v1::CanonicalizeRequest& request,
                        const v1::CanonicalizeResponse& response) {
  if (response.diagnostics().empty()) return {};
  Places places(response.diagnostics_size());
  std::string blanked = BlankLocations(request.input());
  // Even a location that names this file may be from an older version of it, or
  // be that of a parent. But the parser's errors are always at real places.
  if (blanked == request.input() || IsOneParseError(response)) {
    for (int i = 0; i < response.diagnostics_size(); ++i)
      places[i] = PlaceIn(request.input_name(), response.diagnostics(i));
  } else {
    PlaceByRunningAgain(runner, request, std::move(blanked), response, places);
  }
  for (int i = 0; i < response.diagnostics_size(); ++i) {
    if (places[i]) continue;
    places[i] = PlaceByStep(runner, response.run_id(),
                            response.diagnostics(i).message());
  }
  return places;
}

}  // namespace canon::cli
