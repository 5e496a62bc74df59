// Defines the names of inputs that do not go by a name of their own.

#ifndef CANON_CORE_IR_INPUT_NAME_H_
#define CANON_CORE_IR_INPUT_NAME_H_

namespace canon {

// An input is parsed under this name unless the output depends on locations.
// The work and its result are then the same under any file name.
inline constexpr char kAnonymousInput[] = "<input>";

// This is the name of an input whose request gives none.
inline constexpr char kStandardInputName[] = "<stdin>";

}  // namespace canon

#endif  // CANON_CORE_IR_INPUT_NAME_H_
