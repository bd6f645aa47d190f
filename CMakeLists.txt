cmake_minimum_required(VERSION 3.20)
project(tensorcore LANGUAGES CXX)

option(TENSORCORE_WERROR "Treat compiler warnings as errors" OFF)
option(TENSORCORE_NATIVE_TESTS "Build the C++ test program in place of the Python extension" OFF)
option(TENSORCORE_EMULATE "Build the x86 sets that the machine may lack on top of SIMDe; for tests only" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(warnings -Wall -Wextra $<$<BOOL:${TENSORCORE_WERROR}>:-Werror>)

add_subdirectory(src/native)

if(TENSORCORE_NATIVE_TESTS)
  add_subdirectory(tests/native)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
file(GLOB binding CONFIGURE_DEPENDS src/tensorcore/*.pyx src/tensorcore/*.pxd src/tensorcore/binding/*.pxi)
add_custom_command(
  OUTPUT _kernels.cpp
  COMMAND Python::Interpreter -m cython --cplus -I ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/tensorcore/_kernels.pyx -o _kernels.cpp
  DEPENDS ${binding}
  VERBATIM)
python_add_library(_kernels MODULE WITH_SOABI ${CMAKE_CURRENT_BINARY_DIR}/_kernels.cpp)
target_compile_definitions(_kernels PRIVATE NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION NPY_TARGET_VERSION=NPY_2_0_API_VERSION)
target_compile_options(_kernels PRIVATE -O2 ${warnings})
target_link_libraries(_kernels PRIVATE native Python::NumPy)
install(TARGETS _kernels DESTINATION tensorcore)
