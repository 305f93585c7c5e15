#!/usr/bin/env bash
# Builds a wheel for Linux on 64-bit ARM, and tests it under QEMU. It needs Debian's g++-aarch64-linux-gnu and
# qemu-user-static.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/arm
source tools/platforms/cross.sh

foreign_python() {
  "$work/python/bin/emulated" "$@"
}

fetch_python linux-aarch64
# QEMU looks for each file in this folder first. ONNX Runtime crashes if it reads of x86 processors in /proc.
mkdir -p "$work/python/root/proc"
ln -sfn /usr/aarch64-linux-gnu/lib "$work/python/root/lib"
printf 'processor\t: %s\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x4\nCPU part\t: 0xd0c\nCPU revision\t: 1\n\n' \
  $(seq 0 $(($(nproc --all) - 1))) >"$work/python/root/proc/cpuinfo"
# Python takes this script for itself, so that the processes that it starts are emulated too.
cat >"$work/python/bin/emulated" <<'END'
#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L "${0%/*}/../root" -0 "$0" "${0%/*}/python3.11" "$@"
END
chmod +x "$work/python/bin/emulated"
build_wheel linux-aarch64 .cpython-311-aarch64-linux-gnu.so aarch64-linux-gnu-gcc <<END
include_dirs = $work/python/include/python3.11
END
install_wheel "$work/python/lib/python3.11/site-packages" --platform={linux,manylinux2014,manylinux_2_{26,27,28}}_aarch64
# Emulation takes it past its cap on processor time.
export PYTEST_ADDOPTS='--deselect "tests/test_limits.py::test_past_a_limit_comes_a_refusal[a label for each row]"'
check
