"""Compiles the kernels. All else is declared in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/howdah/kernels")
# A fused multiply-add rounds differently, and would make sums depend on the processor.
compile_flags = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-psabi", "-Wno-unused-function"]
link_flags = []
build_options = {"parallel": os.cpu_count()}

if sysconfig.get_platform() == "win-amd64":
    build_options["compiler"] = "mingw32"  # Microsoft's compiler has no vector types
    compile_flags.append("-DMS_WIN64")  # Python 3.11 defines it only for Microsoft's
    compile_flags.append("-Wa,-muse-unaligned-vector-move")  # GCC does not align Windows's stack for AVX: its bug 54412
    link_flags.append("-static")  # so that the wheel needs none of MinGW's libraries

extensions = [
    Extension(
        f"howdah.kernels.{source.stem}",
        [str(source)],
        include_dirs=[str(KERNELS)],
        depends=list(map(str, KERNELS.glob("*.h"))),
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}
setup(
    ext_modules=cythonize(extensions, compiler_directives=directives, build_dir="build", include_path=["src"]),
    options={"build_ext": build_options},
)
