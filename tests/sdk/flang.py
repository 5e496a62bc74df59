"""Builds docs/examples/flang, and compares its server with fir-opt-22 on the Fortran files in a folder.

It checks that the outputs are the same, and that `canon trace why` leads from the LLVM dialect to the right Fortran
line. Then it times both. If the folder has a pipeline.txt, that pipeline is compared too.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from tests.bench.stopwatch import median_ratio, take_turns, time_process
from tests.support.programs import CANON_OPT, EXAMPLES, ROOT, Argument, run, scratch_folder

FIR_OPT = "fir-opt-22"
INLINE_LOCATIONS = ("--mlir-print-debuginfo", "--mlir-print-local-scope")
ROUNDS = 11

# For each case, the flag that the server gets and the one that fir-opt-22 gets.
Cases = dict[str, tuple[str, str]]


def output_of(*command: Argument, folder: Path | None = None) -> str:
    result = run(*command, cwd=folder, timeout=600)
    if result.returncode != 0:
        sys.exit(f"{command[0]!s} failed:\n{result.stderr.decode()[:2000]}")
    return result.stdout.decode()


def build(folder: Path, build_type: str) -> None:
    subprocess.run(["cmake", "-G", "Ninja", "-S", EXAMPLES / "flang", "-B", folder, f"-DCMAKE_BUILD_TYPE={build_type}",
                    "-DMLIR_DIR=/usr/lib/llvm-22/lib/cmake/mlir", f"-DCanon_DIR={ROOT}/deploy/cmake",
                    f"-DCANON_OPT={CANON_OPT}"], env={"CC": "clang-22", "CXX": "clang++-22", **os.environ}, check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0)))], check=True)


def spell_out_o2(tool: Path, module: Path) -> str:
    """fir-opt-22 has no -O2, so it gets that pipeline as text."""
    dumped = run(tool, module, "-O2", "--dump-pass-pipeline", check=True).stderr.decode()
    text = "".join(line.strip() for line in dumped[dumped.index("builtin.module("):].splitlines())
    # It lacks these three passes too. If one of them changes an input, the comparison fails.
    text = re.sub(r",(convert-scf-to-cf{.*?}|reconcile-unrealized-casts|omp-offload-privatization-prepare)", "", text)
    # Flang sets these options in C++ in a way that the dump does not show.
    return "--pass-pipeline=" + re.sub(r"(apply-tbaa|type-descriptors-renamed-for-assembly)=false", r"\1=true", text)


def list_cases(folder: Path, o2: str) -> Cases:
    cases = {"canonicalize": ("--canonicalize", "--canonicalize"), "-O2": ("-O2", o2)}
    if (file := folder / "pipeline.txt").exists():
        flag = "--pass-pipeline=" + file.read_text().strip()
        cases[file.name] = (flag, flag)
    return cases


def emit_hlfir(source: Path, scratch: Path) -> Path:
    module = scratch / f"{source.stem}.mlir"
    flags = ("-fc1", "-emit-hlfir", "-mmlir", "--mlir-print-debuginfo")
    output_of("flang-22", *flags, source, "-o", module, folder=scratch)  # It writes .mod files into its folder.
    return module


def compare_outputs(programs: Path, modules: list[Path], cases: Cases) -> bool:
    verdicts = []
    for module in modules:
        for name, (ours, theirs) in cases.items():
            for printing in ((), ("--mlir-print-debuginfo",)):
                served = output_of(programs / "flang-opt", module, ours, *printing)
                verdicts.append(served == output_of(FIR_OPT, module, theirs, *printing))
                if not verdicts[-1]:
                    print(f"different: {module.name} {name}", *printing)
    print(f"{sum(verdicts)} of {len(verdicts)} outputs equal {FIR_OPT}'s")
    return all(verdicts)


def check_origins(programs: Path, modules: dict[Path, Path], o2: str) -> bool:
    """An op's location in the output of fir-opt-22 says which Fortran line its origins must include."""
    verdicts: Counter[str] = Counter()
    for source, module in modules.items():
        output_of(programs / "flang-opt", module, "-O2", *INLINE_LOCATIONS)
        for number, line in enumerate(output_of(FIR_OPT, module, o2, *INLINE_LOCATIONS).splitlines(), start=1):
            if found := re.search(rf'llvm\.(fadd|fsub|fmul|fdiv|call) .* loc\("{re.escape(str(source))}":(\d+)', line):
                why = json.loads(output_of(programs / "canon", "trace", "why", "last", str(number), "--format=json"))
                places = {(place["file"], place["line"]) for ancestry in why["ancestries"]
                          for origin in ancestry["origins"] if origin["reason"] != "REASON_NOT_FOLLOWED"
                          for place in origin["op"]["locations"]}
                verdict = "right" if (str(source), int(found[2])) in places else "wrong" if places else "not known"
                verdicts[verdict] += 1
                if verdict != "right":
                    print(f"{verdict}: line {number} of the output for {source.name}:{found[2]}", *sorted(places))
    print("The Fortran lines of calls and floating-point ops:",
          ", ".join(f"{verdicts[each]} {each}" for each in ("right", "not known", "wrong")))
    return verdicts["wrong"] == 0 and verdicts["right"] > 10 * verdicts["not known"]


def measure(programs: Path, modules: list[Path], cases: Cases) -> None:
    print(f"{'':28} {FIR_OPT:>10}  times as fast: {'computed':>8} {'cached':>8}")
    for module in modules:
        for name, (ours, theirs) in cases.items():
            client = partial(time_process, programs / "flang-opt", module, ours)
            real, computed, cached = take_turns(ROUNDS, partial(time_process, FIR_OPT, module, theirs),
                                                partial(client, "--no-cache"), client)
            print(f"{module.stem:12} {name:15} {statistics.median(real) * 1000:7.0f} ms {'':15} "
                  f"{median_ratio(real, computed):8.2f} {median_ratio(real, cached):8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/sdk/flang", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the .f90 files")
    parser.add_argument("--build-dir", type=Path, default=ROOT / "dist/flang", help="default: dist/flang")
    parser.add_argument("--build-type", default="Release", help="CMake's; default: Release")
    arguments = parser.parse_args()
    sources = sorted(arguments.folder.resolve().glob("*.f90"))
    if not sources:
        parser.error(f"there is no .f90 file in {arguments.folder}")

    build(arguments.build_dir, arguments.build_type)
    programs = arguments.build_dir.resolve() / "canon/flang-opt"

    with scratch_folder() as scratch:
        # The server starts anew with an empty store, so no answer comes from an earlier run.
        os.environ["HOME"] = str(scratch)
        for name in ("CANON_SERVER", "CANON_LOCAL"):
            os.environ.pop(name, None)
        run(programs / "canon", "stop")
        try:
            modules = {source: emit_hlfir(source, scratch) for source in sources}
            o2 = spell_out_o2(arguments.build_dir.resolve() / "flang-opt", modules[sources[0]])
            cases = list_cases(arguments.folder, o2)
            are_equal = compare_outputs(programs, list(modules.values()), cases)
            are_traced = check_origins(programs, modules, o2)
            if are_equal:
                measure(programs, list(modules.values()), cases)
                print(f"build type {arguments.build_type or 'none'}, {len(os.sched_getaffinity(0))} cores, "
                      f"load average {os.getloadavg()[0]:.1f}")
        finally:
            run(programs / "canon", "stop")
    sys.exit(not (are_equal and are_traced))


if __name__ == "__main__":
    main()
