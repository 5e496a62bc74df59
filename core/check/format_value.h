// Writes the values of a counterexample.

#ifndef CANON_CORE_CHECK_FORMAT_VALUE_H_
#define CANON_CORE_CHECK_FORMAT_VALUE_H_

#include <string>

#include "core/check/value.h"

namespace canon::check {

// The scalar must be known.
std::string FormatScalar(const Scalar& scalar, mlir::Type type);

// A long list of elements is cut short.
std::string FormatValue(const Value& value, mlir::Type type);

std::string FormatIndex(Index index);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_FORMAT_VALUE_H_
