#include "client/cli/commands/exchange.h"

#include <filesystem>
#include <utility>
#include "absl/strings/str_cat.h"
#include "client/cli/commands/request.h"
#include "proto/messages/stand_in.h"
#include "proto/transport/refusals.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

// For less, a second round would cost more than the first can save.
constexpr size_t kMinKeptBytes = size_t{256} << 10;
// Each round can only show the weights that are read before a result goes
// wrong.
constexpr int kMaxRounds = 3;

bool IsSameFile(const std::string& input, const std::string& output) {
  std::error_code either_is_absent;
  return std::filesystem::equivalent(
      input == kStandardStream ? "/dev/stdin" : input,
      output == kStandardStream ? "/dev/stdout" : output, either_is_absent);
}

absl::Status ExplainSize(const absl::Status& status) {
  if (!absl::IsResourceExhausted(status) || IsOverload(status)) return status;
  return absl::ResourceExhaustedError(absl::StrCat(
      status.message(),
      "; that is with the weights that a pass reads or a diagnostic quotes"));
}

}  // namespace

// Weights go only into an output that is written to a file or a stream. The
// server would refuse the other requests too, but that takes a round trip.
bool Exchange::MayKeepWeights(const v1::CanonicalizeRequest& request) const {
  return request.flags().empty() &&
         request.input_options().split_marker().empty() &&
         (flags_.output != kStandardStream ||
          (flags_.owns_process && !shared_.wants_json()));
}

absl::StatusOr<v1::CanonicalizeResponse> Exchange::Send(
    v1::CanonicalizeRequest& request) {
  const std::string& path = flags_.request.input;
  // Writing to a mapped file would pull the weights from under us.
  file_ = MappedFile::Open(path, kMinKeptBytes);
  if (file_ != nullptr && IsSameFile(path, flags_.output)) file_.reset();
  if (file_ == nullptr) {
    CANON_ASSIGN_OR_RETURN(piped_, ReadInput(path));
  }
  const std::string_view input = file_ ? file_->contents() : piped_;

  bool had_weights = false;
  if (input.size() >= kMinKeptBytes && MayKeepWeights(request)) {
    weights_.emplace(input, [this] {
      if (file_ != nullptr) file_->Release();
    });
    had_weights = weights_->kept_bytes() >= kMinKeptBytes;
    CANON_ASSIGN_OR_RETURN(std::optional<v1::CanonicalizeResponse> response,
                           SendStandIns(request));
    if (response) return *std::move(response);
    weights_.reset();
    request.mutable_input_options()->clear_has_stand_ins();
  }
  absl::Status status = CheckFitsMessage(path, input.size());
  if (status.ok()) {
    request.set_input(file_ ? std::string(input) : std::move(piped_));
    file_.reset();
    absl::StatusOr<v1::CanonicalizeResponse> response =
        cli::Send(shared_, flags_.request, request);
    if (response.ok()) return response;
    status = response.status();
  }
  return had_weights ? ExplainSize(status) : status;
}

absl::StatusOr<std::optional<v1::CanonicalizeResponse>> Exchange::SendStandIns(
    v1::CanonicalizeRequest& request) {
  if (weights_->kept_bytes() > StandIn::kMaxTotalBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("'", flags_.request.input, "' has more than ",
                     StandIn::kMaxTotalBytes >> 30, " GiB of weights"));
  }
  for (int round = 0;
       round < kMaxRounds && weights_->kept_bytes() >= kMinKeptBytes; ++round) {
    if (!CheckFitsMessage(flags_.request.input, weights_->input().size()).ok())
      break;
    request.mutable_input_options()->set_has_stand_ins(true);
    request.clear_input();
    weights_->Write(weights_->input(), [&](absl::string_view chunk) {
      request.mutable_input()->append(chunk.data(), chunk.size());
      return true;
    });
    absl::StatusOr<v1::CanonicalizeResponse> response =
        cli::Send(shared_, flags_.request, request);
    if (!response.ok())
      return round == 0 ? response.status() : ExplainSize(response.status());
    // An older server has taken the stand-ins for weights.
    if (!response->has_stand_ins()) break;
    if (response->outcome() != v1::OUTCOME_NEEDS_WEIGHTS) {
      // What a pass prints could not be told from bytecode that follows it.
      if (!response->printed().empty() ||
          !weights_->Restore(response->output()))
        break;
      return *std::move(response);
    }
    const auto& needed = response->stand_ins().needed();
    if (needed.empty()) break;
    weights_->Include({needed.begin(), needed.end()});
  }
  return std::nullopt;
}

absl::Status Exchange::Write(const std::string& path,
                             const std::string& output) {
  if (!weights_) return WriteOutput(path, output);
  const std::optional<Pieces> pieces = weights_->Restore(output);
  if (!pieces)
    return absl::InternalError(
        "the output has a stand-in for weights that the input lacks");
  return WriteOutputInPieces(
      path, [&](Sink sink) { return weights_->Write(*pieces, sink); });
}

}  // namespace canon::cli
