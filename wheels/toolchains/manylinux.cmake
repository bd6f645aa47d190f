# conda-forge's GCC with the headers and libraries of glibc 2.28. `make manylinux-tools` installs it.
execute_process(COMMAND uname -m OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/../../build/tools/manylinux/bin/${machine}-conda-linux-gnu-g++)
cmake_path(NORMAL_PATH CMAKE_CXX_COMPILER)

# The systems of that age have an older libstdc++, so each extension keeps a private copy of the little that it uses.
set(CMAKE_MODULE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL")
# conda's own specs would record the toolchain's folder as a run path, which a wheel must not carry.
string(APPEND CMAKE_MODULE_LINKER_FLAGS_INIT " -specs=builtin.specs")
