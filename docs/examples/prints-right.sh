#!/usr/bin/env bash
# Runs a module's @main, and passes if it prints what miscompiled.mlir should.
set -euo pipefail

printed=$(mlir-opt-22 "$1" --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm |
  timeout 10 mlir-runner-22 --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so |
  xargs)
[[ $printed == "0 1 1 2 2 3" ]]
