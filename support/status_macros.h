// Early returns for absl::Status and absl::StatusOr.

#ifndef CANON_SUPPORT_STATUS_MACROS_H_
#define CANON_SUPPORT_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define CANON_RETURN_IF_ERROR(expression)                             \
  do {                                                                \
    if (absl::Status canon_status = (expression); !canon_status.ok()) \
      return canon_status;                                            \
  } while (false)

// CANON_ASSIGN_OR_RETURN(Address address, Address::Parse(text));
#define CANON_ASSIGN_OR_RETURN(target, expression)                       \
  CANON_ASSIGN_OR_RETURN_AS(CANON_JOIN(canon_result_, __LINE__), target, \
                            expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define CANON_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return std::move(result).status();        \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define CANON_JOIN(a, b) CANON_JOIN_EXPANDED(a, b)
#define CANON_JOIN_EXPANDED(a, b) a##b

#endif  // CANON_SUPPORT_STATUS_MACROS_H_
