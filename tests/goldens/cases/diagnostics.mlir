// RUN: --canonicalize --split-input-file
func.func @called() -> i32 {
  return loc(callsite("relu"("model.py":3:4) at "model.py":9:1))
}
// -----
func.func @named() -> i32 { return loc("relu") }
// -----
	func.func @"café"() { return %missing : i32 }
