"""Compiles the kernels. All else is declared in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/howdah/kernels")

extensions = [
    Extension(
        f"howdah.kernels.{source.stem}",
        [str(source)],
        include_dirs=[str(KERNELS)],
        depends=list(map(str, KERNELS.glob("*.h"))),
        # A fused multiply-add rounds differently, and would make sums depend on the processor.
        extra_compile_args=["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-psabi", "-Wno-unused-function"],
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
    options={"build_ext": {"parallel": os.cpu_count()}},
)
