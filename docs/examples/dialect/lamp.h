// A small dialect, to show what canond does with one's own. Its ops are written
// in the generic form, and work on the brightness of a lamp.
//
//   lamp.flip   turns it over; two flips fold away
//   lamp.dim    lowers it `by` a number of steps; two dims become one
//   lamp.wire   passes it on; any op looks through wires

#ifndef CANON_DOCS_EXAMPLES_DIALECT_LAMP_H_
#define CANON_DOCS_EXAMPLES_DIALECT_LAMP_H_

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace lamp {

void RegisterDialect(mlir::DialectRegistry& registry);

// --lamp-count, which notes on an op how many of this dialect's it holds.
void RegisterPasses();

}  // namespace lamp

#endif  // CANON_DOCS_EXAMPLES_DIALECT_LAMP_H_
