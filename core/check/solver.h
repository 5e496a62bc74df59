// Asks Z3 whether a truth value can be true.
//
// Its effort is counted in Z3's own steps and not in time, so a slow machine
// gives the same answer as a fast one. It is not thread-safe.

#ifndef CANON_CORE_CHECK_SOLVER_H_
#define CANON_CORE_CHECK_SOLVER_H_

#include <cstdint>
#include <map>
#include <memory>

#include "core/check/term.h"

namespace canon::check {

// This has the values of variables, by id.
using Model = std::map<uint64_t, llvm::APInt>;

class Solver {
 public:
  enum class Answer : uint8_t { kUnsatisfiable, kSatisfiable, kUnknown };

  Solver();
  ~Solver();

  // The solver knows some functions only by name, so a model is a guess.
  Answer Solve(const Term& formula, Model& model);

 private:
  // Z3 takes milliseconds to start, so this waits for the first formula.
  struct Z3;
  std::unique_ptr<Z3> z3_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SOLVER_H_
