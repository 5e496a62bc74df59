// Puts an answer into a form in which two paths must agree.

#ifndef CANON_TESTS_PROPERTY_DESCRIBE_ANSWER_H_
#define CANON_TESTS_PROPERTY_DESCRIBE_ANSWER_H_

#include <string>
#include "core/driver/executor.h"

namespace canon {

// Returns the response and the record, without their times.
std::string Describe(Answer answer);

}  // namespace canon

#endif  // CANON_TESTS_PROPERTY_DESCRIBE_ANSWER_H_
