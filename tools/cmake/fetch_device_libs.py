"""Unpacks conda-forge's rocm-device-libs as the folder that the argument names."""

# mypy: disable-error-code="import-not-found"

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import Channel, Client
from rattler.package_streaming import download_and_extract

# The package holds only bitcode for GPUs, so this one serves every host.
PACKAGE = "linux-64/rocm-device-libs-6.4.3-hc43e286_0.conda"
SHA256 = "40ffc06c3bd954d703d98287ef7c9d412684b5cbf6466d012accbed6d9cff1af"

destination = Path(sys.argv[1])
destination.parent.mkdir(parents=True, exist_ok=True)
with TemporaryDirectory(dir=destination.parent) as scratch:
    unpacked = Path(scratch, "package")
    url = Channel("conda-forge").base_url + PACKAGE
    digest, _ = asyncio.run(download_and_extract(Client(), url, unpacked))
    if digest.hex() != SHA256:
        sys.exit(f"{PACKAGE} has the SHA-256 {digest.hex()}, not {SHA256}")
    unpacked.rename(destination)
