import os
from pathlib import Path

import lit.formats

build = Path(config.build_dir)
source = Path(config.source_dir)

config.name = "kabi"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ll", ".hip", ".cl", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        str(build / "test" / "bin"),
        config.llvm_tools_dir,
        str(Path(config.python).parent),
        os.environ["PATH"],
    ]
)
config.environment["PYTHONPATH"] = str(build / "python")

config.substitutions += [
    ("%python", config.python),
    ("%device-libs", config.device_libs),
    ("%oldest", str(build / "oldest-packages")),
    ("%source", str(source)),
    ("%build", str(build)),
]
if config.sanitizers:
    config.available_features.add("sanitizers")
