# Clang for the system `zig_target`, from the Python package ziglang, which brings that system's headers and libc++.
execute_process(COMMAND python -c "import pathlib, ziglang; print(pathlib.Path(ziglang.__file__).parent.as_posix())"
                OUTPUT_VARIABLE zig_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_program(zig zig PATHS ${zig_folder} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(CMAKE_CXX_COMPILER ${zig} c++ -target ${zig_target})
set(CMAKE_CXX_COMPILER_LAUNCHER "")  # zig has a cache of its own.
set(CMAKE_CXX_FLAGS_INIT -g0)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_CXX_ARCHIVE_CREATE "\"${zig}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# The driver does not know -fopenmp, but the compiler behind it does.
set(OpenMP_CXX_FLAGS "-Xclang -fopenmp" CACHE STRING "")
set(OpenMP_CXX_LIB_NAMES libomp CACHE STRING "")
