// A dialect whose folders and patterns misbehave, for tests.
//
//   faulty.wrong_value     folds to its operand, whatever its own type
//   faulty.wrong_constant  folds to a constant that is built as an i1
//   faulty.wrong_count     has two results and folds to one
//   faulty.break_ir        has a labelled pattern that leaves invalid IR
//   faulty.spin            folds in place forever

#ifndef CANON_CORE_TESTING_FAULTY_DIALECT_H_
#define CANON_CORE_TESTING_FAULTY_DIALECT_H_

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

void RegisterFaultyDialect(mlir::DialectRegistry& registry);

}  // namespace canon

#endif  // CANON_CORE_TESTING_FAULTY_DIALECT_H_
