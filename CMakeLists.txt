cmake_minimum_required(VERSION 3.25)

file(STRINGS include/centerburst/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
# FindHDF5 needs C.
project(centerburst VERSION ${version} LANGUAGES C CXX)

option(CENTERBURST_CUDA "Build the CUDA backend if nvcc is found" ON)
option(CENTERBURST_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CENTERBURST_BENCHMARKS "Build the benchmarks, which link FFTW" OFF)
option(CENTERBURST_WERROR "Treat compiler warnings as errors" OFF)
set(CENTERBURST_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(core)
add_subdirectory(stages)
add_subdirectory(kernels)
add_subdirectory(datasets)
add_subdirectory(pipeline)
add_subdirectory(library)
add_subdirectory(cli)

install(TARGETS restore)

if(CENTERBURST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CENTERBURST_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
