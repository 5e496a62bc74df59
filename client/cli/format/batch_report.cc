#include "client/cli/format/batch_report.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/cli/format/text.h"

namespace canon::cli {
namespace {

constexpr char kClearLine[] = "\r\x1b[K";
constexpr int64_t kBarWidth = 30;
constexpr absl::Duration kRedrawInterval = absl::Milliseconds(100);

int CountDone(const v1::BatchSummary& summary) {
  return summary.changed() + summary.unchanged() + summary.failed();
}

}  // namespace

BatchReport::BatchReport(size_t total)
    : shows_bar_(isatty(STDERR_FILENO) != 0) {
  sum_.set_total(static_cast<int>(total));
  Add({}, "");
}

void BatchReport::Add(const v1::BatchSummary& one, const std::string& text) {
  const absl::MutexLock lock(&mutex_);
  sum_.set_changed(sum_.changed() + one.changed());
  sum_.set_unchanged(sum_.unchanged() + one.unchanged());
  sum_.set_failed(sum_.failed() + one.failed());
  sum_.set_cached(sum_.cached() + one.cached());
  sum_.set_recovered(sum_.recovered() + one.recovered());
  sum_.mutable_failed_inputs()->MergeFrom(one.failed_inputs());
  sum_.mutable_changed_inputs()->MergeFrom(one.changed_inputs());
  if (!shows_bar_) {
    if (!text.empty()) std::cerr << text;
  } else if (!text.empty() || absl::Now() - last_drawn_ >= kRedrawInterval) {
    std::cerr << kClearLine + text + Bar();
    last_drawn_ = absl::Now();
  }
}

std::string BatchReport::Bar() const {
  const int64_t filled =
      kBarWidth * CountDone(sum_) / std::max(sum_.total(), 1);
  return absl::StrCat(
      "[", std::string(filled, '#'), std::string(kBarWidth - filled, '.'), "] ",
      CountDone(sum_), "/", sum_.total(),
      sum_.failed() > 0 ? absl::StrCat(", ", sum_.failed(), " failed") : "");
}

v1::BatchSummary BatchReport::Finish() {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(shows_bar_, false)) std::cerr << kClearLine;
  for (auto* paths :
       {sum_.mutable_failed_inputs(), sum_.mutable_changed_inputs()}) {
    std::sort(paths->begin(), paths->end());
  }
  return sum_;
}

std::string FormatBatchSummary(const v1::BatchSummary& summary) {
  const int left = summary.total() - CountDone(summary);
  return absl::StrFormat(
      "%s: %d changed, %d unchanged, %d failed%s; %d cached, %d recovered\n",
      Count(summary.total(), "file"), summary.changed(), summary.unchanged(),
      summary.failed(), left > 0 ? absl::StrCat(", ", left, " not done") : "",
      summary.cached(), summary.recovered());
}

}  // namespace canon::cli
