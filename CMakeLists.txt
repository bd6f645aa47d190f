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

# Builds the extension whose source is src/<path>.pyx. Any further arguments are patterns for the files that it includes.
function(extension path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  set(package ${PROJECT_SOURCE_DIR}/src/tensorcore)
  list(TRANSFORM ARGN PREPEND ${package}/)
  file(GLOB included CONFIGURE_DEPENDS ${package}/*.pxd ${ARGN})
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND Python::Interpreter -m cython --cplus -I ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/${path}.pyx -o ${name}.cpp
    DEPENDS src/${path}.pyx ${included}
    VERBATIM)
  python_add_library(${name} MODULE WITH_SOABI ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_compile_definitions(${name} PRIVATE NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION NPY_TARGET_VERSION=NPY_2_0_API_VERSION)
  target_compile_options(${name} PRIVATE -O2 ${warnings})
  target_include_directories(${name} PRIVATE ${package} src/native)
  target_link_libraries(${name} PRIVATE Python::NumPy)
  install(TARGETS ${name} DESTINATION ${folder})
endfunction()

extension(tensorcore/_kernels binding/*.pxi)
target_link_libraries(_kernels PRIVATE native)

# It reaches the kernels through the binding.
extension(tensorcore/accelerator/_takeover accelerator/compiled/*.pxi binding/views.pxi binding/allocation.pxi)
target_compile_options(_takeover PRIVATE -Wno-unused-function)  # It needs only some of the files that it shares.
