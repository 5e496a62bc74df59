#include "server/rpc/call.h"

#include <chrono>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/grpc_status.h"
#include "base/refusals.h"
#include "server/rpc/auth.h"

namespace canon {
namespace {

constexpr char kPushbackMilliseconds[] = "20";

// A client's timer fires a little before the deadline that the server derives.
constexpr absl::Duration kClockSlack = absl::Milliseconds(20);

Interruption InterruptionOf(const grpc::ServerContext& context,
                            absl::Duration default_deadline) {
  const bool has_own =
      context.deadline() != std::chrono::system_clock::time_point::max();
  const absl::Time deadline = has_own ? absl::FromChrono(context.deadline())
                                      : absl::Now() + default_deadline;
  return [&context, has_own, deadline, default_deadline] {
    const absl::Duration left = deadline - absl::Now();
    if (left > absl::ZeroDuration() && !context.IsCancelled()) {
      return absl::OkStatus();
    }
    if (left > kClockSlack)
      return absl::CancelledError("the call was cancelled");
    return absl::DeadlineExceededError(
        has_own ? "no result within the call's deadline"
                : "no result within the server's --default-deadline of " +
                      absl::FormatDuration(default_deadline));
  };
}

// A status's message may quote the request, so only its code is logged.
std::string OutcomeOf(const absl::Status& failure) {
  if (IsOverload(failure)) return "overloaded";
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StatusCodeToString(failure.code())),
      {{"_", "-"}});
}

}  // namespace

grpc::Status Call::Serve(const Backend& backend, grpc::ServerContext& context,
                         const google::protobuf::Descriptor& response,
                         absl::FunctionRef<absl::Status(Call&)> handler) {
  const absl::Time start = absl::Now();
  const Lifetime::Activity activity(backend.lifetime);
  Call call;
  call.interruption_ =
      InterruptionOf(context, backend.options.default_deadline);
  absl::Status status = CheckToken(backend.options.credentials.tokens, context);
  if (status.ok() && activity.is_late()) {
    status = absl::UnavailableError("the server is shutting down");
  }
  if (status.ok()) status = handler(call);
  if (IsOverload(status)) {
    context.AddTrailingMetadata(kPushbackKey, kPushbackMilliseconds);
  }

  const std::string rpc(absl::StripSuffix(response.name(), "Response"));
  const std::string outcome = status.ok() ? call.outcome_ : OutcomeOf(status);
  const absl::Duration latency = absl::Now() - start;
  backend.metrics.CountRequest(rpc, outcome, latency);
  call.fields_.insert(call.fields_.begin(),
                      {{"rpc", rpc},
                       {"outcome", outcome},
                       {"micros", absl::ToInt64Microseconds(latency)},
                       {"peer", context.peer()}});
  Log(status.ok() ? LogLevel::kInfo : LogLevel::kWarning, "request",
      call.fields_);
  return ToGrpc(status);
}

}  // namespace canon
