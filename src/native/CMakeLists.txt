include(CheckCXXCompilerFlag)

if(APPLE)
  # Apple's compiler comes without libomp, and Homebrew keeps its own off the search path.
  set(prefixes $ENV{CONDA_PREFIX} $ENV{HOMEBREW_PREFIX}/opt/libomp /opt/homebrew/opt/libomp /usr/local/opt/libomp)
  find_library(OpenMP_libomp_LIBRARY omp HINTS ${prefixes} PATH_SUFFIXES lib)
  find_path(OpenMP_CXX_INCLUDE_DIR omp.h HINTS ${prefixes} PATH_SUFFIXES include)
endif()
find_package(OpenMP COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  message(WARNING "OpenMP was not found, so tensorcore will run on one thread. Install libomp and build again: "
                  "`brew install libomp`, `conda install llvm-openmp` or `apt install libomp-dev`.")
endif()
find_package(Threads REQUIRED)

set(generated_kernels generated/kernels.cpp generated/function_kernels.cpp generated/scalar_kernels.cpp)

# Every FMA is written out, so the compiler must form none of its own.
add_compile_options(-ffp-contract=off -fno-math-errno ${warnings})
# GCC would regroup the microkernels' integer sums until they spill, and copy each loop for a stride of one byte.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-fno-tree-reassoc;-fno-version-loops-for-strides>")
# Conditions are joined by & and | on purpose: vectors need that, and scalars then take no branch.
add_compile_options("$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-conditional-parentheses;-Wno-bitwise-instead-of-logical>")
# These are unrolled by hand, so -O3 would only lengthen the build.
set_source_files_properties(gemm/kernels.cpp gemm/bytes/kernels.cpp reduce/kernels.cpp ${generated_kernels}
                            reduce/dots/kernels.cpp gemm/thin/kernels.cpp gemm/halves/kernels.cpp
                            gemm/few_rows/kernels.cpp select/kernels.cpp select/bits/kernels.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2;-ftree-vectorize>")
# On x86 GCC orders instructions only after it has given out the registers, so the ways of a body would spill.
set_property(SOURCE generated/function_kernels.cpp APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
# No flag of a scalar body counts, so the compiler may skip the cases that it does not choose.
set_property(SOURCE generated/scalar_kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize -fno-trapping-math)
# A vector of a complex product's two parts takes both their sum and their difference, and raises the flags of both.
set_property(SOURCE map/in_turn.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize -fno-tree-slp-vectorize)
# The reductions have nothing left to vectorise.
set_property(SOURCE reduce/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
# Otherwise GCC on x86 moves every accumulator to another register and back in each step of an edge tile, and on Arm
# loads so far ahead that the accumulators spill.
set(tile_option -fno-tree-coalesce-vars)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(tile_option -fno-schedule-insns)
endif()
set_property(SOURCE gemm/kernels.cpp gemm/bytes/kernels.cpp gemm/halves/kernels.cpp gemm/thin/kernels.cpp
             gemm/few_rows/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:${tile_option}>")
# The factorisations' loops are in their kernels, which spell out their own vectors.
file(GLOB factor RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} factor/*.cpp)
set_source_files_properties(${factor} PROPERTIES COMPILE_OPTIONS
                            "$<$<CONFIG:Release>:-O2;-ftree-vectorize;-fno-tree-slp-vectorize>")
# Clang warns that a pair of vectors is passed differently under AVX-512, but no call crosses between sets.
set_property(SOURCE factor/kernels.cpp APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-psabi>")
# A body tests for NaN by comparing a value with itself, and may leave a step unused.
set_property(SOURCE ${generated_kernels} APPEND PROPERTY COMPILE_OPTIONS -Wno-tautological-compare -Wno-unused-variable)
include_directories(${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

# Everything but the *kernels.cpp files, which are compiled once for each instruction set.
file(GLOB drivers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cpp)
list(FILTER drivers EXCLUDE REGEX "kernels\\.cpp$|/system_|/format_")
set(format $<IF:$<PLATFORM_ID:Windows>,pe,$<IF:$<PLATFORM_ID:Linux>,elf,none>>)
add_library(native STATIC ${drivers} runtime/system_$<IF:$<PLATFORM_ID:Windows>,windows,posix>.cpp
            imports/format_${format}.cpp)
# Clang would otherwise raise flags ahead of the tests that guard against them.
set_source_files_properties(abi/libm.cpp abi/complex.cpp PROPERTIES COMPILE_OPTIONS -ftrapping-math)
target_include_directories(native INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(native PRIVATE Threads::Threads ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

# Compiles the kernels for one instruction set, into the namespace `name`. NEEDS lists features as runtime/cpu.cpp
# names them. A set that EXTENDS another adds only the KERNELS of one folder, by default those for products of bytes.
function(instruction_set name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXTENDS;KERNELS" "FLAGS;NEEDS;DEFINES")
  list(TRANSFORM arg_NEEDS REPLACE ".+" "\"\\0\"")
  list(JOIN arg_NEEDS ", " needs)
  if(arg_KERNELS)
    add_library(${name} OBJECT ${arg_KERNELS}/kernels.cpp)
    target_compile_definitions(${name} PRIVATE TC_ISA_HEADER="simd/${arg_EXTENDS}.hpp")
    set(line "TC_EXTENSION(${name}, ({${needs}}), false)")
  elseif(arg_EXTENDS)
    add_library(${name} OBJECT gemm/bytes/kernels.cpp)
    target_compile_definitions(${name} PRIVATE TC_BYTE_DOT TC_ISA_HEADER="simd/${arg_EXTENDS}.hpp")
    set(line "TC_EXTENSION(${name}, ({${needs}}), true)")
  else()
    add_library(${name} OBJECT convert/kernels.cpp gemm/kernels.cpp ${generated_kernels} reduce/kernels.cpp)
    target_sources(${name} PRIVATE factor/kernels.cpp move/kernels.cpp select/kernels.cpp)
    target_sources(${name} PRIVATE reduce/dots/kernels.cpp gemm/thin/kernels.cpp gemm/few_rows/kernels.cpp)
    target_compile_definitions(${name} PRIVATE TC_ISA_HEADER="simd/${name}.hpp")
    set(line "TC_SET(${name}, ({${needs}}))")
  endif()
  target_compile_definitions(${name} PRIVATE TC_ISA=${name} ${arg_DEFINES})
  target_compile_options(${name} PRIVATE ${arg_FLAGS})
  target_sources(native PRIVATE $<TARGET_OBJECTS:${name}>)
  set(sets "${sets}${line}\n" PARENT_SCOPE)
endfunction()

instruction_set(generic DEFINES TC_RARE_KERNELS)

set(avx2_flags -mavx2 -mfma -mf16c $<$<CXX_COMPILER_ID:GNU>:-mtune=haswell>)
set(avx2_needs avx2 fma f16c)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
set(avx512_needs ${avx2_needs} avx512f avx512bw avx512dq avx512vl)
set(emulated_flags -include ${PROJECT_SOURCE_DIR}/tests/native/emulation.hpp -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  instruction_set(avx2 FLAGS ${avx2_flags} NEEDS ${avx2_needs})
  if(TENSORCORE_EMULATE)
    list(APPEND emulated_flags ${avx2_flags})
    set(emulated_needs ${avx2_needs})
  else()
    check_cxx_compiler_flag(-mavxvnni HAS_AVX_VNNI)
    if(HAS_AVX_VNNI)
      instruction_set(avx2_vnni EXTENDS avx2 FLAGS ${avx2_flags} -mavxvnni NEEDS ${avx2_needs} avxvnni)
    endif()
    instruction_set(avx512 FLAGS ${avx512_flags} NEEDS ${avx512_needs})
    instruction_set(avx512_vnni EXTENDS avx512 FLAGS ${avx512_flags} -mavx512vnni NEEDS ${avx512_needs} avx512vnni)
    instruction_set(avx512_bf16 EXTENDS avx512 KERNELS gemm/halves FLAGS ${avx512_flags} -mavx512bf16
                    NEEDS ${avx512_needs} avx512bf16)
    instruction_set(avx512_popcnt EXTENDS avx512 KERNELS select/bits FLAGS ${avx512_flags} -mavx512vpopcntdq
                    NEEDS ${avx512_needs} avx512vpopcntdq)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  instruction_set(neon NEEDS neon)
  # Every Apple core has dotprod, so the compiler assumes it there.
  instruction_set(neon_dot EXTENDS neon FLAGS $<$<NOT:$<PLATFORM_ID:Darwin>>:-march=armv8.2-a+dotprod> NEEDS dotprod)
  if(TENSORCORE_EMULATE)
    instruction_set(avx2 FLAGS ${emulated_flags})
  endif()
endif()
if(TENSORCORE_EMULATE)
  instruction_set(avx2_vnni EXTENDS avx2 FLAGS ${emulated_flags} NEEDS ${emulated_needs})
  instruction_set(avx512 FLAGS ${emulated_flags} NEEDS ${emulated_needs})
  instruction_set(avx512_vnni EXTENDS avx512 FLAGS ${emulated_flags} NEEDS ${emulated_needs})
  instruction_set(avx512_bf16 EXTENDS avx512 KERNELS gemm/halves FLAGS ${emulated_flags} NEEDS ${emulated_needs})
endif()

file(CONFIGURE OUTPUT instruction_sets.inc CONTENT "${sets}")
