#include "server/rpc/call.h"

#include <chrono>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/ir/utf8.h"
#include "proto/transport/grpc_status.h"
#include "proto/transport/refusals.h"
#include "server/rpc/auth.h"

namespace canon {
namespace {

constexpr char kPushbackMilliseconds[] = "20";

// A client's timer fires a little before the deadline that the server derives.
constexpr absl::Duration kClockSlack = absl::Milliseconds(20);

// A status's message may quote the request, so only its code is logged.
std::string OutcomeOf(const absl::Status& failure) {
  if (IsOverload(failure)) return "overloaded";
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StatusCodeToString(failure.code())),
      {{"_", "-"}});
}

}  // namespace

void Call::SetDeadline(const grpc::ServerContext& context, const Terms& terms,
                       absl::Duration default_deadline) {
  const bool has_deadline =
      context.deadline() != std::chrono::system_clock::time_point::max();
  const bool has_timeout = terms.timeout != absl::InfiniteDuration();
  const bool has_own = has_deadline || has_timeout;
  timeout_ = terms.timeout;
  renewal_ = has_own ? -absl::InfiniteDuration() : default_deadline;
  deadline_ = has_deadline
                  ? absl::FromChrono(context.deadline())
                  : absl::Now() + default_deadline +
                        (has_timeout ? timeout_ : absl::ZeroDuration());
  interruption_ = [this, &terms, has_own, default_deadline] {
    const absl::Duration left = deadline_ - absl::Now();
    if (left > absl::ZeroDuration() && !terms.is_cancelled()) {
      return absl::OkStatus();
    }
    if (left > kClockSlack)
      return absl::CancelledError("the call was cancelled");
    return absl::DeadlineExceededError(
        has_own ? "no result within the caller's timeout"
                : "no result within the server's --default-deadline of " +
                      absl::FormatDuration(default_deadline));
  };
}

grpc::Status Call::Serve(const Backend& backend, grpc::ServerContext& context,
                         const google::protobuf::Descriptor& response,
                         absl::FunctionRef<absl::Status(Call&)> handler) {
  const Terms terms = {
      .rpc = std::string(absl::StripSuffix(response.name(), "Response")),
      .is_cancelled = [&context] { return context.IsCancelled(); }};
  const absl::Status status = Run(backend, context, terms, handler);
  if (IsOverload(status)) {
    context.AddTrailingMetadata(kPushbackKey, kPushbackMilliseconds);
  }
  return ToGrpc(status);
}

absl::Status Call::Run(const Backend& backend,
                       const grpc::ServerContext& context, const Terms& terms,
                       absl::FunctionRef<absl::Status(Call&)> handler) {
  const absl::Time start = absl::Now();
  const Lifetime::Activity activity(backend.lifetime);
  Call call;
  call.SetDeadline(context, terms, backend.options.default_deadline);
  absl::Status status = CheckToken(backend.options.credentials.tokens, context);
  if (status.ok() && activity.is_late()) {
    status = absl::UnavailableError("the server is shutting down");
  }
  if (status.ok()) status = handler(call);

  // A message may quote a path or a database's error, in any encoding.
  if (!status.ok() && !IsOverload(status)) {
    status = {status.code(), ToUtf8(std::string(status.message()))};
  }

  const std::string outcome = status.ok() ? call.outcome_ : OutcomeOf(status);
  const absl::Duration latency = absl::Now() - start;
  backend.metrics.CountRequest(terms.rpc, outcome, latency);
  call.fields_.insert(call.fields_.begin(),
                      {{"rpc", terms.rpc},
                       {"outcome", outcome},
                       {"micros", absl::ToInt64Microseconds(latency)},
                       {"peer", context.peer()}});
  Log(status.ok() ? LogLevel::kInfo : LogLevel::kWarning, "request",
      call.fields_);
  return status;
}

}  // namespace canon
