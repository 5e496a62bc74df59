#include "client/cli/reduce/symptom.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/messages/checks.h"
#include "proto/messages/enum_words.h"

namespace canon::cli {
namespace {

// Returns a message without its numbers, and without the types and ops that it
// goes on to quote.
std::string Gist(std::string message) {
  std::erase_if(message, absl::ascii_isdigit);
  constexpr size_t kShortest = 24;
  return message.substr(0, std::min(message.find(": ", kShortest),
                                    message.find(" (", kShortest)));
}

Symptom FromRecovery(const v1::Recovery& recovery) {
  const std::string culprit = absl::StrCat(
      recovery.pattern().empty() ? ToWord(recovery.kind()) : recovery.pattern(),
      " on '", recovery.op(), "'");
  Symptom symptom = {absl::StrCat(ToWord(recovery.cause()), " of ", culprit),
                     recovery.location().line()};
  // One canonicalize has no name in a run, and may have one in a pipeline.
  if (!recovery.pass().empty() && recovery.pass() != "canonicalize")
    absl::StrAppend(&symptom.signature, " in ", recovery.pass());
  symptom.description = {symptom.signature + (recovery.detail().empty()
                                                  ? ""
                                                  : ": " + recovery.detail())};
  if (recovery.has_counterexample())
    std::ranges::copy(DescribeCounterexample(recovery.counterexample()),
                      std::back_inserter(symptom.description));
  return symptom;
}

}  // namespace

std::vector<Symptom> SymptomsOf(const v1::CanonicalizeResponse& response) {
  const v1::Outcome outcome = response.outcome();
  if (outcome == v1::OUTCOME_PARSE_FAILED ||
      outcome == v1::OUTCOME_INVALID_INPUT ||
      outcome == v1::OUTCOME_INVALID_ATTACHMENT)
    return {};
  std::vector<Symptom> symptoms;
  for (const v1::Recovery& recovery : response.recoveries())
    symptoms.push_back(FromRecovery(recovery));
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (outcome == v1::OUTCOME_OK || each.severity() != v1::SEVERITY_ERROR)
      continue;
    const std::string& message = each.message();
    const std::string text = message.substr(
        0, std::min(message.find("; `canon reduce`"), message.find('\n')));
    // A pass's own error may start with the same word.
    const bool is_miscompile = absl::StartsWith(text, "miscompile in step ") &&
                               absl::StrContains(text, ':');
    Symptom& symptom = symptoms.emplace_back(Symptom{
        is_miscompile ? "miscompile" +
                            text.substr(text.find(':'),
                                        text.find(" changes ") - text.find(':'))
                      : Gist(text),
        each.location().line(),
        {text}});
    for (const v1::Diagnostic& note : each.notes()) {
      if (is_miscompile) symptom.description.push_back(note.message());
    }
  }
  return symptoms;
}

}  // namespace canon::cli
