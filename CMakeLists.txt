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

# Every .pyx file is a module of its own. All are linked into one library, since they share the native code's state,
# but for the guards, which are needed before that may be loaded.
set(package ${PROJECT_SOURCE_DIR}/src/tensorcore)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${package} ${package}/*.pyx)
# Cython's own list of dependencies misses those in another folder.
file(GLOB_RECURSE declarations CONFIGURE_DEPENDS ${package}/*.pxd)
foreach(module IN LISTS modules)
  string(REPLACE "/" "." name ${module})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND Python::Interpreter -m cython --cplus -I ${PROJECT_SOURCE_DIR}/src ${package}/${module} -o ${source}
            -X language_level=3,boundscheck=False,wraparound=False,cdivision=True,auto_pickle=False,infer_types=True
            -X freethreading_compatible=True
    DEPENDS ${package}/${module} ${declarations}
    VERBATIM)
  list(APPEND sources ${source})
endforeach()

set(guards ${CMAKE_CURRENT_BINARY_DIR}/accelerator.source.guards.pyx.cpp)
list(REMOVE_ITEM sources ${guards})
python_add_library(guards MODULE WITH_SOABI ${guards})
python_add_library(_kernels MODULE WITH_SOABI ${sources})
target_compile_definitions(_kernels PRIVATE NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION NPY_TARGET_VERSION=NPY_2_0_API_VERSION)
foreach(library guards _kernels)
  # Python's headers define this for MSVC alone.
  target_compile_definitions(${library} PRIVATE $<$<PLATFORM_ID:Windows>:MS_WIN64=>)
  # Cython leaves out the fields of a type that a new Python has added.
  target_compile_options(${library} PRIVATE -O2 ${warnings} -Wno-missing-field-initializers)
  target_include_directories(${library} PRIVATE ${package})
endforeach()
target_link_libraries(_kernels PRIVATE native Python::NumPy)
install(TARGETS _kernels DESTINATION tensorcore)
install(TARGETS guards DESTINATION tensorcore/accelerator/source)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/openblas)
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/bundle_openblas.py ${bundle} COMMAND_ERROR_IS_FATAL ANY)
  if(EXISTS ${bundle})
    install(DIRECTORY ${bundle} DESTINATION tensorcore)
  else()
    message(WARNING "scipy-openblas32 is not installed, so other libraries' BLAS and LAPACK will not keep their bits.")
  endif()
endif()
