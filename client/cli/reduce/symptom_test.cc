#include "client/cli/reduce/symptom.h"

#include <string>

#include "gtest/gtest.h"

namespace canon::cli {
namespace {

std::string SignatureOf(const std::string& error) {
  v1::CanonicalizeResponse response;
  response.set_outcome(v1::OUTCOME_PASS_FAILED);
  v1::Diagnostic& diagnostic = *response.add_diagnostics();
  diagnostic.set_severity(v1::SEVERITY_ERROR);
  diagnostic.set_message(error);
  return SymptomsOf(response).at(0).signature;
}

TEST(SymptomTest, AMiscompileIsKnownByItsCulprit) {
  EXPECT_EQ(
      SignatureOf("miscompile in step 7: the pass p changes what @f computes"),
      "miscompile: the pass p");
}

TEST(SymptomTest, AnotherErrorMayStartWithThatWord) {
  EXPECT_EQ(SignatureOf("miscompiled loop"), "miscompiled loop");
  EXPECT_EQ(SignatureOf("miscompile in step 2"), "miscompile in step ");
}

}  // namespace
}  // namespace canon::cli
