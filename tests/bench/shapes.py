"""Generated modules for the benchmark, each of which strains one thing."""

import random
from pathlib import Path

WEIGHTS_TYPE = "tensor<250000xf32>"


def write_weights(file: Path, megabytes: int, as_resources: bool) -> Path:
    """Layers of a million bytes each, which take twice that as text."""
    dice = random.Random(1)
    layers = range(megabytes // 2)

    def digits() -> str:
        return dice.randbytes(10**6).hex().upper()

    with file.open("w") as out:
        for layer in layers:
            value = f"dense_resource<w{layer}>" if as_resources else f'dense<"0x{digits()}">'
            out.write(f"func.func @layer{layer}(%x: {WEIGHTS_TYPE}) -> {WEIGHTS_TYPE} {{\n"
                      f"  %w = arith.constant {value} : {WEIGHTS_TYPE}\n  %unused = arith.constant 1 : i32\n"
                      f"  %y = arith.addf %x, %w : {WEIGHTS_TYPE}\n  return %y : {WEIGHTS_TYPE}\n}}\n")
        if as_resources:
            out.write("{-# dialect_resources: { builtin: {")
            out.writelines(f'{"," if layer else ""}\n  w{layer}: "0x04000000{digits()}"' for layer in layers)
            out.write("\n} } #-}\n")
    return file


def settled_functions(count: int) -> bytes:
    """Functions of twenty branches, with nothing to simplify."""
    blocks = "".join(f"^b{index}:\n  %c{index} = llvm.call @test(%x) : (i32) -> i1\n"
                     f"  llvm.cond_br %c{index}, ^b{index + 1}, ^exit\n" for index in range(20))
    body = f"(%x: i32) {{\n  llvm.br ^b0\n{blocks}^b20:\n  llvm.unreachable\n^exit:\n  llvm.return\n}}\n"
    return ("llvm.func @test(i32) -> i1\n" + "".join(f"llvm.func @f{index}{body}" for index in range(count))).encode()


def extract_chain(length: int) -> bytes:
    """Inserts into one aggregate, and then extracts each element from the last."""
    array = f"!llvm.array<{length} x i32>"
    inserts = "".join(f"  %a{at + 1} = llvm.insertvalue %x, %a{at}[{at}] : {array}\n" for at in range(length))
    extracts = "".join(f"  %e{at} = llvm.extractvalue %a{length}[{at}] : {array}\n"
                       f"  llvm.call @use(%e{at}) : (i32) -> ()\n" for at in range(length))
    head = f"llvm.func @use(i32)\nllvm.func @f(%x: i32) {{\n  %a0 = llvm.mlir.poison : {array}\n"
    return f"{head}{inserts}{extracts}  llvm.return\n}}\n".encode()


def like_blocks(count: int) -> bytes:
    """Cases of a switch that differ in one operand, so aggressive simplification merges them."""
    cases = "".join(f",\n    {index}: ^b{index}" for index in range(count))
    constants = "".join(f"  %k{index} = arith.constant {index} : i32\n" for index in range(count))
    blocks = "".join(f"^b{index}:\n  func.call @use(%k{index}) : (i32) -> ()\n  return\n" for index in range(count))
    return (f"func.func private @use(i32)\nfunc.func @f(%x: i32) {{\n{constants}"
            f"  cf.switch %x : i32, [\n    default: ^exit{cases}\n  ]\n{blocks}^exit:\n  return\n}}\n").encode()
