cmake_minimum_required(VERSION 3.20)
project(tensorcore LANGUAGES CXX)

option(TENSORCORE_WERROR "Treat compiler warnings as errors" OFF)
option(TENSORCORE_NATIVE_TESTS "Build the C++ test program in place of the Python extension" OFF)
option(TENSORCORE_EMULATE "Build the x86 sets that the machine may lack on top of SIMDe; for tests only" OFF)

# MSVC lacks __int128 and vector types. MinGW's GCC spills vectors to a stack that it does not align for them.
if(WIN32 AND NOT (MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"))
  message(FATAL_ERROR "On Windows, tensorcore needs Clang with MinGW's headers. docs/platforms.md shows how to get it.")
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(APPLE)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # conda's libomp is found only through a run path.
endif()
set(warnings -Wall -Wextra $<$<BOOL:${TENSORCORE_WERROR}>:-Werror>)

add_subdirectory(src/native)

if(TENSORCORE_NATIVE_TESTS)
  add_subdirectory(tests/native)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
if(SKBUILD_SOABI)
  set(Python_SOABI ${SKBUILD_SOABI})  # In a cross build, CMake would ask the wrong Python.
endif()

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
  # Python's headers define this for MSVC alone.
  target_compile_definitions(${name} PRIVATE $<$<PLATFORM_ID:Windows>:MS_WIN64=>)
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
