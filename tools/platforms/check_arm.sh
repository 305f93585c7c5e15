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
# Python takes this script for itself, so that the processes that it starts are emulated too.
cat >"$work/python/bin/emulated" <<'END'
#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$0" "${0%/*}/python3.11" "$@"
END
chmod +x "$work/python/bin/emulated"
build_wheel linux-aarch64 .cpython-311-aarch64-linux-gnu.so aarch64-linux-gnu-gcc <<END
include_dirs = $work/python/include/python3.11
END
install_wheel "$work/python/lib/python3.11/site-packages" --platform={linux,manylinux2014,manylinux_2_{26,27,28}}_aarch64
check
