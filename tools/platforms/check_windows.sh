#!/usr/bin/env bash
# Builds a wheel for Windows, and tests it under Wine. It needs Debian's gcc-mingw-w64-x86-64-win32, wine and wine64.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/windows
source tools/platforms/cross.sh

# NumPy needs more of the C runtime than Wine 8 has, so Microsoft's own is used, which comes with this Python.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES=ucrtbase=n,b
export HF_HUB_DISABLE_SYMLINKS=1  # Wine 8 says that it has made a link, but makes none

[ -z "${HOWDAH_DATA:-}" ] || windows_data=Z:$HOWDAH_DATA

foreign_python() {
  # Under Wine, Python starts only with pipes or a terminal as its streams.
  true | env ${windows_data:+"HOWDAH_DATA=$windows_data"} wine "$work/python/python.exe" "$@" 2>&1 | cat
}

fetch_python win-64
build_wheel win-amd64 .cp311-win_amd64.pyd x86_64-w64-mingw32-gcc <<END
include_dirs = $work/python/include
library_dirs = $work/python/libs
libraries = python311
END
# pip reads the conditions of dependencies as for Linux, so those for Windows alone are named.
install_wheel "$work/python/Lib/site-packages" --platform win_amd64 colorama tzdata
winecfg -v win10
# Wine 8 lacks the source of random bytes that libraries in Rust use, such as the reader of workbooks.
x86_64-w64-mingw32-gcc -shared -o "$work/python/bcryptprimitives.dll" -x c - <<END
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(BYTE *bytes, SIZE_T size) { return RtlGenRandom(bytes, size); }
END
check
