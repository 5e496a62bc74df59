// A dialect whose ops misbehave, for tests. They take any operands and results,
// in the generic form.
//
// Folders:
//   faulty.wrong_value     folds to its operand, whatever its own type
//   faulty.wrong_constant  folds to a constant that is built as an i1
//   faulty.wrong_count     has two results and folds to one
//   faulty.spin            folds in place forever
//   faulty.crash           ends in SIGSEGV
//   faulty.overflow        overflows the stack
//   faulty.hang            never returns
//   faulty.hog             takes memory without end
//   faulty.nap             sleeps for `ms` milliseconds, if it has no `rested`
//   faulty.wait            blocks until SIGURG comes, if it has no `rested`. A
//                          process catches that signal only while it waits
//   faulty.labor           computes for `ms` milliseconds, if not `rested`
//   faulty.escape          tries to open the file `path`, to open a socket and
//                          to fork, and says how it went in `escaped`
// Patterns:
//   faulty.break_ir        drops its user's operands; labelled "harmful"
//   faulty.break_type      gives itself a type with a negative dimension
//   faulty.abort           ends in a fatal error
//   faulty.ping            becomes faulty.pong, which becomes faulty.ping
//   faulty.count           counts its `n` down to 0; from below 0, forever
//   faulty.peek            notes in `seen` how many ops the function that its
//                          `function` names has, and so reads another function
//   faulty.poison          becomes faulty.bad_verifier
//   faulty.smudge          becomes faulty.bad_printer
// Others:
//   faulty.bad_parser, faulty.bad_verifier, faulty.bad_printer    crash there
//   faulty.stall           is verified forever
//   any op with the attribute `crashes_checker` crashes in its semantics

#ifndef CANON_CORE_TESTING_FAULTY_DIALECT_H_
#define CANON_CORE_TESTING_FAULTY_DIALECT_H_

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

void RegisterFaultyDialect(mlir::DialectRegistry& registry);

}  // namespace canon

#endif  // CANON_CORE_TESTING_FAULTY_DIALECT_H_
