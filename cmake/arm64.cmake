# A toolchain file for arm64, with Debian's cross compiler:
#   cmake -B build-arm64 -G Ninja --toolchain cmake/arm64.cmake -DCMAKE_SYSROOT=FOLDER
# FOLDER holds the arm64 libraries. They cannot be installed beside this machine's, since ISA-L is not multi-arch.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSROOT)
if(NOT IS_DIRECTORY "${CMAKE_SYSROOT}")
  message(FATAL_ERROR "Give -DCMAKE_SYSROOT=FOLDER. `scripts/test-release arm64` makes such a folder.")
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")

find_program(SONDE_QEMU qemu-aarch64)
if(SONDE_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${SONDE_QEMU}" -L "${CMAKE_SYSROOT}")
endif()
