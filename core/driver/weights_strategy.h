// The serial path, for an input that has stand-ins for its weights.

#ifndef CANON_CORE_DRIVER_WEIGHTS_STRATEGY_H_
#define CANON_CORE_DRIVER_WEIGHTS_STRATEGY_H_

#include <memory>
#include "core/driver/job.h"
#include "core/driver/strategy.h"
#include "core/ir/source.h"
#include "core/recovery/plan.pb.h"

namespace canon {

// Returns false if the execution needs all the weights, whatever the module.
bool SuitsStandIns(const Job& job, const record::Plan& plan);

// Returns the response that asks for all the weights.
v1::CanonicalizeResponse AskForWeights();

// It borrows `source`. Where the result depends on weights, it replaces the
// response with one that asks for them.
std::unique_ptr<Strategy> MakeWeightsStrategy(const Job& job,
                                              const Source& source);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_WEIGHTS_STRATEGY_H_
