// Defines the name of an input whose real name is kept out of its run.

#ifndef CANON_CORE_IR_INPUT_NAME_H_
#define CANON_CORE_IR_INPUT_NAME_H_

namespace canon {

// An input is parsed under this name unless the output depends on locations.
// The work and its result are then the same under any file name.
inline constexpr char kAnonymousInput[] = "<input>";

}  // namespace canon

#endif  // CANON_CORE_IR_INPUT_NAME_H_
