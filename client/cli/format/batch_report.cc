#include "client/cli/format/batch_report.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/cli/format/text.h"
#include "client/cli/format/trace_report.h"

namespace canon::cli {
namespace {

constexpr char kClearLine[] = "\r\x1b[K";
constexpr int64_t kBarWidth = 30;
constexpr absl::Duration kRedrawInterval = absl::Milliseconds(100);

int CountDone(const v1::BatchSummary& summary) {
  return summary.changed() + summary.unchanged() + summary.failed();
}

}  // namespace

BatchReport::BatchReport(size_t total, bool lists_changed)
    : lists_changed_(lists_changed), shows_bar_(isatty(STDERR_FILENO) != 0) {
  summary_.set_total(static_cast<int>(total));
  if (shows_bar_) std::cerr << kClearLine + Bar();
}

void BatchReport::Add(const InputResult& result) {
  const absl::MutexLock lock(&mutex_);
  switch (result.outcome) {
    case InputResult::kFailed:
      summary_.set_failed(summary_.failed() + 1);
      summary_.add_failed_inputs(result.path);
      break;
    case InputResult::kChanged:
      summary_.set_changed(summary_.changed() + 1);
      if (lists_changed_) summary_.add_changed_inputs(result.path);
      break;
    case InputResult::kUnchanged:
      summary_.set_unchanged(summary_.unchanged() + 1);
      break;
  }
  if (result.cached) summary_.set_cached(summary_.cached() + 1);
  if (result.recovered) summary_.set_recovered(summary_.recovered() + 1);
  if (result.checks)
    (checks_ ? *checks_ : checks_.emplace()).Add(*result.checks);
  if (result.trace != nullptr) profile_.Add(*result.trace);

  const std::string& text = result.messages;
  if (!shows_bar_) {
    if (!text.empty()) std::cerr << text;
  } else if (!text.empty() || absl::Now() - last_drawn_ >= kRedrawInterval) {
    std::cerr << kClearLine + text + Bar();
    last_drawn_ = absl::Now();
  }
}

std::string BatchReport::Bar() const {
  const int64_t filled =
      kBarWidth * CountDone(summary_) / std::max(summary_.total(), 1);
  return absl::StrCat(
      "[", std::string(filled, '#'), std::string(kBarWidth - filled, '.'), "] ",
      CountDone(summary_), "/", summary_.total(),
      summary_.failed() > 0 ? absl::StrCat(", ", summary_.failed(), " failed")
                            : "");
}

v1::BatchSummary BatchReport::Finish() {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(shows_bar_, false)) std::cerr << kClearLine;
  for (auto* paths :
       {summary_.mutable_failed_inputs(), summary_.mutable_changed_inputs()}) {
    std::sort(paths->begin(), paths->end());
  }
  if (checks_) *summary_.mutable_checks() = checks_->Summary();
  profile_.WriteTo(summary_);
  return summary_;
}

std::string FormatBatchSummary(const v1::BatchSummary& summary) {
  const int left = summary.total() - CountDone(summary);
  return absl::StrFormat(
             "%s: %d changed, %d unchanged, %d failed%s; %d cached, %d "
             "recovered\n",
             Count(summary.total(), "file"), summary.changed(),
             summary.unchanged(), summary.failed(),
             left > 0 ? absl::StrCat(", ", left, " not done") : "",
             summary.cached(), summary.recovered()) +
         (summary.has_checks() ? Printable(FormatCheckSummary(summary.checks()))
                               : "") +
         (summary.profile().empty() && summary.pass_profile().empty()
              ? ""
              : FormatProfile(summary.profile(), summary.pass_profile()));
}

}  // namespace canon::cli
