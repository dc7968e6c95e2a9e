"""Runs the conformance suite, and fails unless nothing is wrong or left out."""

import argparse
import collections
import itertools
import re
import sys
from pathlib import Path

import collective_cases
import complex_cases
import control_cases
import float_cases
import hardware_cases
import integer_cases
import kabi
import memory_cases
import refused_cases
import vector_cases
from completeness import check_completeness
from harness import Case, Compiled, Refusal, run_case, write_kernel

FAMILIES = [
    integer_cases,
    float_cases,
    complex_cases,
    vector_cases,
    memory_cases,
    control_cases,
    collective_cases,
    hardware_cases,
    refused_cases,
]
KERNELS_IN_MODULE = 200


def get_options(chip):
    return {"chip": chip.name, "wave_size": chip.wave, "threads": 1}


def write_module(cases):
    kernels = (write_kernel(case, f"k{i}") for i, case in enumerate(cases))
    return "gpu.module @cases {\n" + "\n".join(kernels) + "\n}"


def judge_run(program, name, case, with_reference):
    try:
        return run_case(program, name, case, with_reference)
    except kabi.Error as error:
        if "there is no reference" in str(error):
            return judge_run(program, name, case, False)
        return str(error)


def judge_module(cases, with_reference):
    """Yields each case with its fault, or None. They are all for one chip."""
    text, options = write_module(cases), get_options(cases[0].chip)
    try:
        assembly = kabi.emit(text, "asm", **options)
        program = kabi.Program(text, **options)
    except kabi.Error as error:
        if len(cases) == 1:
            yield cases[0], str(error)
        else:
            for case in cases:
                yield from judge_module([case], with_reference)
        return
    code = dict(re.findall(r"^(k\d+):(.*?)\.amdhsa_kernel", assembly, re.M | re.S))
    for i, case in enumerate(cases):
        if isinstance(case, Case):
            yield case, judge_run(program, f"k{i}", case, with_reference)
        elif re.search(case.instruction, code[f"k{i}"]):
            yield case, None
        else:
            yield case, f"there is no {case.instruction}"


def judge_refusal(case):
    """The error must name the operation, and be at its line."""
    lines = ["gpu.module @cases {", f"gpu.func @k({case.arguments}) kernel {{"]
    lines += [*case.body.splitlines(), "gpu.return", "}", "}"]
    line = next(i for i, text in enumerate(lines, 1) if case.operation in text)
    try:
        kabi.compile("\n".join(lines), **get_options(case.chip))
    except kabi.Error as error:
        pattern = rf":{line}:\d+: error: .*'{re.escape(case.operation)}'"
        return None if re.search(pattern, str(error)) else str(error)
    return "it was not refused"


def judge(cases, with_reference):
    by_chip = collections.defaultdict(list)
    for case in cases:
        if isinstance(case, Refusal):
            yield case, judge_refusal(case)
        else:
            by_chip[case.chip].append(case)
    # One operation without a reference would leave its whole module without one.
    size = 1 if with_reference else KERNELS_IN_MODULE
    for group in by_chip.values():
        for start in range(0, len(group), size):
            yield from judge_module(group[start : start + size], with_reference)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="the folder that holds mlir/Dialect")
    parser.add_argument("--only", help="take the cases whose text has this pattern")
    parser.add_argument(
        "--check", action="store_true", help="also run each case as kabi-run --check"
    )
    parser.add_argument("--family", help="take the cases of this file, such as float")
    options = parser.parse_args()

    cases = list(itertools.chain(*(family.generate() for family in FAMILIES)))
    gaps = check_completeness(cases, options.headers)
    if options.family:
        cases = list(sys.modules[f"{options.family}_cases"].generate())
    if options.only:
        cases = [case for case in cases if re.search(options.only, case.body)]
    counts = collections.Counter()
    for case, fault in judge(cases, options.check):
        counts["wrong" if fault else type(case)] += 1
        if fault:
            print(f"wrong on {case.chip}:\n{case.body}\n--> {fault}\n", flush=True)
    print(*gaps, sep="\n", end="\n" * bool(gaps))
    print(
        f"right {counts[Case]}, compiled only {counts[Compiled]}, "
        f"refused {counts[Refusal]}, wrong {counts['wrong']}"
    )
    return bool(gaps or counts["wrong"] or not cases)


if __name__ == "__main__":
    sys.exit(main())
