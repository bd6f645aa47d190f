# For x86-64 Windows, on Windows or on Linux. TENSORCORE_SDK names a conda environment for win-64 with llvm-openmp.
set(zig_target x86_64-windows-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
file(TO_CMAKE_PATH "$ENV{TENSORCORE_SDK}" sdk)

set(OpenMP_CXX_INCLUDE_DIR ${sdk}/Library/include CACHE PATH "")
set(OpenMP_libomp_LIBRARY ${sdk}/Library/lib/libomp.lib CACHE FILEPATH "")

# From Linux, the environment must also hold the Python and the NumPy to build for.
if(NOT CMAKE_HOST_WIN32)
  set(CMAKE_SYSTEM_NAME Windows)
  set(CMAKE_SYSTEM_PROCESSOR AMD64)
  file(GLOB python_library ${sdk}/libs/python3?*.lib)
  set(Python_INCLUDE_DIR ${sdk}/include)
  set(Python_LIBRARY ${python_library})
  set(Python_NumPy_INCLUDE_DIR ${sdk}/Lib/site-packages/numpy/_core/include)
endif()
