import ast
import ctypes
import multiprocessing
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import kabi
import pytest
from kernels import ABIS, EXAMPLES, ROOT, SCALE

OFFSET = EXAMPLES / "offset.ll"


def tool(*command, input=None):
    return subprocess.run(
        command, input=input, stdout=subprocess.PIPE, check=True
    ).stdout


def compile_scale(abi="pack"):
    return kabi.compile(SCALE, chip="gfx942", abi=abi)


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("path", [SCALE, OFFSET])
def test_same_as_the_tool(path, abi):
    flags = "--chip=gfx90a", f"--abi={abi}", "--code-object-version=5"
    options = {"chip": "gfx90a", "abi": abi, "code_object_version": 5}
    assert kabi.compile(path, **options).hsaco == tool("kabi-compile", path, *flags)
    header = tool("kabi-compile", path, "--emit=header", *flags).decode()
    assert kabi.emit(path, "header", **options) == header


def test_forms_of_source(tmp_path):
    text = SCALE.read_text()
    path = tmp_path / "ядро 核.mlir"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    expected = compile_scale().hsaco
    for source in (text, bytearray(text.encode()), path, kabi.parse(text).bytecode()):
        assert kabi.compile(source, chip="gfx942", abi="pack").hsaco == expected
    bitcode = tool("llvm-as", OFFSET, "-o", "-")
    assert list(kabi.compile(bitcode, chip="gfx942").kernels) == ["offset"]
    with pytest.raises(TypeError, match="not int"):
        kabi.compile(3, chip="gfx942")


def test_module_of_other_bindings():
    ir = pytest.importorskip("iree.compiler.ir")
    with ir.Context():
        module = ir.Module.parse(SCALE.read_text())
    assert (
        kabi.compile(module, chip="gfx942", abi="pack").hsaco == compile_scale().hsaco
    )


def test_each_target_option_is_a_keyword():
    passes = (ROOT / "include/kabi/Compiler/Passes.td").read_text()
    names = set(re.findall(r'Option<"\w+", "([\w-]+)"', passes))
    names |= {"threads", "remarks", "timing"}
    assert {name.replace("_", "-") for name in kabi.Options.__annotations__} == names
    with pytest.raises(kabi.Error, match="unknown option 'chips'") as raised:
        kabi.compile(SCALE, chips="gfx942")
    assert set(str(raised.value).partition(" are ")[2].split(", ")) == names


@pytest.mark.parametrize(
    "options, message",
    [
        ({}, "chip"),
        ({"chip": "gfx1"}, "gfx1"),
        ({"chip": "gfx942", "abi": "tight"}, "tight"),
        ({"chip": "gfx942", "wave_size": 2**32 + 64}, "must be an integer"),
        ({"chip": "gfx942", "keep_flat": "no"}, "true or false"),
    ],
)
def test_bad_option(options, message):
    with pytest.raises(kabi.Error, match=message):
        kabi.compile(SCALE, **options)


def test_error_has_location_and_notes():
    source = "gpu.module @a {}\ngpu.module @a {}"
    with pytest.raises(kabi.Error) as raised:
        kabi.compile(source, name="two.mlir", chip="gfx942")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.location == ("two.mlir", 2, 1)
    assert error.diagnostics[0].notes[0].location.line == 1
    assert str(error).startswith("two.mlir:2:1: error: redefinition")


def test_error_in_llvm_ir():
    with pytest.raises(kabi.Error) as raised:
        kabi.compile("define void @f() {\n  nonsense\n}", chip="gfx942")
    assert raised.value.location.line == 2


def test_other_threads_run_meanwhile():
    worker = threading.Thread(
        target=lambda: (kabi.compile(text, chip="gfx942"), done.set())
    )
    text, done, interval = SCALE.read_text(), threading.Event(), sys.getswitchinterval()
    # The worker now gives up the GIL only where kabi releases it.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        overlapped = not done.is_set()
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert overlapped and done.is_set()


def test_child_of_fork_compiles():
    expected = compile_scale().hsaco
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(compile_scale).hsaco == expected


def test_load_stock_object(tmp_path):
    path = tmp_path / "stock.hsaco"
    tool(
        "clang",
        "--target=amdgcn-amd-amdhsa",
        "-mcpu=gfx942",
        "-nogpulib",
        "-O2",
        "-w",
        OFFSET,
        "-o",
        path,
    )
    kernel = kabi.load(path).kernels["offset"]
    segment = kernel.pack(ctypes.c_bool(True), 0x7000, ctypes.c_float(2))
    assert segment[:20] == bytes.fromhex("0100000000000000 0070000000000000 00000040")
    with pytest.raises(TypeError, match="expected 4 bytes"):
        kernel.pack(b"\1", 0x7000, 2)


def test_load_from_fat_binary(tmp_path):
    targets, inputs = "--targets=host-x86_64-unknown-linux-", ["--input=/dev/null"]
    for chip in ("gfx90a", "gfx942"):
        (tmp_path / chip).write_bytes(kabi.compile(SCALE, chip=chip).hsaco)
        targets += f",hipv4-amdgcn-amd-amdhsa--{chip}"
        inputs.append(f"--input={tmp_path / chip}")
    bundle = tool("clang-offload-bundler", "--type=o", targets, *inputs, "--output=-")
    assert kabi.load(bundle, chip="gfx90a").hsaco == (tmp_path / "gfx90a").read_bytes()
    assert len(kabi.inspect(bundle).kernels) == 2
    with pytest.raises(kabi.Error, match="has gfx90a, gfx942"):
        kabi.load(bundle)


def test_load_library(tmp_path):
    unit = Path(__file__).parents[1] / "Object" / "Inputs" / "unit.hip"
    flags = ["-nogpulib", "-nogpuinc", "-fPIC", "-c", "--offload-compress", unit]
    flags += ["--offload-arch=gfx942", "--offload-arch=gfx11-generic"]
    builds = [("first", "-O2"), ("second", "-O2"), ("second", "-O0")]
    objects = [tmp_path / f"{name}{level}.o" for name, level in builds]
    for (name, level), path in zip(builds, objects, strict=True):
        tool("clang++", *flags, f"-DNAME={name}", level, "-o", path)
    binary = tool("ld.lld", "-shared", "-z", "muldefs", *objects, "-o", "-")

    library = pickle.loads(pickle.dumps(kabi.load(binary, chip="gfx1100")))
    assert list(library.kernels) == ["_Z5firstPfcf", "_Z6secondPfcf"]
    assert library.kernels["_Z5firstPfcf"].hsaco == library.units[0].hsaco
    assert [k["chip"] for k in kabi.inspect(library.units[2]).kernels] == [
        "gfx11-generic"
    ]
    with pytest.raises(LookupError, match="2 units have a kernel"):
        library.kernels["_Z6secondPfcf"]
    with pytest.raises(AttributeError, match="has 3 code objects"):
        _ = library.hsaco


def test_repeated_option():
    with pytest.raises(kabi.Error, match="'chip' is given twice"):
        kabi.compile(SCALE, chip=["gfx942", "gfx90a"])


@pytest.mark.parametrize("read", [kabi.load, kabi.inspect])
def test_truncated_object(read):
    with pytest.raises(kabi.Error):
        read(compile_scale().hsaco[:-9])


def test_reports():
    before, after = compile_scale("preserve"), compile_scale()
    report = kabi.inspect(after)
    assert str(report) == tool("kabi-inspect", "-", input=after.hsaco).decode()
    assert report.kernels[0]["kernarg_loads"] == 0
    assert kabi.inspect(after, disassemble=False).kernels[0]["kernarg_loads"] is None
    assert report.plan == after.plan
    assert "my_scale" in report.header("my_")
    assert re.search(r"24\D+12", str(kabi.diff(before, after)))


def test_drawing_keeps_names_as_text():
    kernels = (kabi.Signature(a="i32").kernel(name) for name in ("<b>", "<b>ütf"))
    compiled = kabi.compile(f"gpu.module @m {{ {' '.join(kernels)} }}", chip="gfx942")
    assert list(compiled.kernels) == ["<b>", "<b>ütf"]
    one = compiled.kernels["<b>"]._repr_html_()
    assert "&lt;b&gt;" in one and "ütf" not in one
    assert "&lt;b&gt;ütf" in compiled._repr_html_()


def test_version_is_that_of_the_project():
    assert f'\nversion = "{kabi.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_numpy_is_not_imported():
    script = "import kabi, sys; print('numpy' in sys.modules)"
    assert tool(sys.executable, "-c", script) == b"False\n"


def test_stub_declares_what_the_extension_has():
    def compare(node, actual):
        declared = {}
        for child in node.body:
            if isinstance(child, ast.FunctionDef | ast.ClassDef):
                declared[child.name] = child
            elif isinstance(child, ast.AnnAssign):
                declared[child.target.id] = child
            elif isinstance(child, ast.Assign):
                declared[child.targets[0].id] = child
        names = getattr(actual, "__members__", vars(actual))
        assert {n for n in declared if n[0] != "_"} == {n for n in names if n[0] != "_"}
        for name, child in declared.items():
            if isinstance(child, ast.ClassDef):
                compare(child, getattr(actual, name))

    stub = Path(kabi.__file__).with_name("_native.pyi").read_text()
    compare(ast.parse(stub), kabi._native)
