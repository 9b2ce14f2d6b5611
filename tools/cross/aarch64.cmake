# The cross compiler that `prepare` installs, with qemu-user to run what it builds.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/aarch64-tools)
set(triple aarch64-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}/compiler/bin/${triple}-gcc)
set(CMAKE_CXX_COMPILER ${tools}/compiler/bin/${triple}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L ${tools}/compiler/${triple}/sysroot
                                  -E LD_LIBRARY_PATH=${tools}/libraries/lib)
# A cross linker does not follow a library's run path to the libraries that it needs.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
