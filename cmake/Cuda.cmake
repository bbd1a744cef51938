# Sets CENTERBURST_HAVE_CUDA, and enables the language if it is true. An nvcc or a GPU that cannot
# be used gives a warning and a build without the backend.

set(CENTERBURST_HAVE_CUDA OFF)
set(nvcc ${CMAKE_CUDA_COMPILER})
get_filename_component(named "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ignored)
find_program(nvcc NAMES ${named} nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
if(NOT CENTERBURST_CUDA OR NOT nvcc)
  message(STATUS "Building without the CUDA backend")
  return()
endif()

execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
if(NOT banner MATCHES "release ([0-9.]+)")
  message(WARNING "Building without the CUDA backend: ${nvcc} does not run, or is not nvcc.")
  return()
elseif(CMAKE_MATCH_1 VERSION_LESS 12)
  message(WARNING "Building without the CUDA backend: it needs CUDA 12 or later, and ${nvcc} is "
    "from CUDA ${CMAKE_MATCH_1}.")
  return()
endif()

# Failures of enable_language are fatal, so a program that lists the GPUs tries nvcc first.
set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/list_gpus)
file(WRITE ${probe}.cu [[
#include <concepts>
#include <cstdio>
int main() {
  std::integral auto count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return std::puts(cudaGetErrorString(status)), 1;
  for (int gpu = 0, major = 0, minor = 0; gpu < count; ++gpu) {
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu);
    std::printf("%d%d;", major, minor);
  }
}
]])
separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS}")
if(DEFINED CMAKE_CUDA_FLAGS)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
endif()
if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
  set(CMAKE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}" CACHE FILEPATH "nvcc's host compiler" FORCE)
endif()
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
endif()
string(MD5 setup "${nvcc};${banner};${flags}")
if(NOT EXISTS ${probe} OR NOT setup STREQUAL CENTERBURST_WORKING_NVCC)
  execute_process(COMMAND ${nvcc} ${flags} -std=c++20 ${probe}.cu -o ${probe}
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    string(SUBSTRING "${output}" 0 1000 output)
    message(WARNING "Building without the CUDA backend: ${nvcc} cannot compile and link a C++20 "
      "program. If it rejects the host compiler, name another in CUDAHOSTCXX. It says:\n${output}")
    return()
  endif()
  set(CENTERBURST_WORKING_NVCC ${setup} CACHE INTERNAL "")
endif()

execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE output)
string(REGEX MATCHALL "[0-9]+" known "${output}")
list(SORT known COMPARE NATURAL)
# Volta, which is 70, is the oldest with all that the kernels use.
set(usable ${known})
list(FILTER usable INCLUDE REGEX "^([7-9].|...)$")
list(GET usable 0 oldest)

set(architectures "$ENV{CUDAARCHS}")
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
endif()
execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE listed ERROR_QUIET)
if(architectures STREQUAL "" AND NOT listed MATCHES "GPU [0-9]+:")
  # Code that the driver can compile for Turing, or nvcc's oldest after it, and all later GPUs.
  list(REMOVE_ITEM usable 70 72)
  list(GET usable 0 architectures)
elseif(architectures MATCHES "^(native)?$")
  execute_process(COMMAND ${probe} RESULT_VARIABLE failed OUTPUT_VARIABLE gpus ERROR_VARIABLE gpus)
  if(failed)
    message(WARNING "Building without the CUDA backend: CUDA finds no GPU that it can use. To build "
      "it all the same, set CMAKE_CUDA_ARCHITECTURES to ${oldest} or later. CUDA says:\n${gpus}")
    return()
  endif()
  set(architectures "")
  string(REGEX MATCHALL "[0-9]+" gpus "${gpus}")
  foreach(gpu IN LISTS gpus)
    # A GPU that nvcc does not know gets the PTX of the nearest older one.
    set(best "")
    foreach(candidate IN LISTS usable)
      if(candidate EQUAL gpu)
        set(best ${candidate}-real)
      elseif(candidate LESS gpu)
        set(best ${candidate}-virtual)
      endif()
    endforeach()
    if(NOT best)
      message(WARNING "A GPU here is sm_${gpu}; with ${nvcc} the backend needs sm_${oldest} or later.")
    endif()
    list(APPEND architectures ${best})
  endforeach()
  if(NOT architectures)
    message(WARNING "Building without the CUDA backend: no GPU here is new enough.")
    return()
  endif()
  list(REMOVE_DUPLICATES architectures)
endif()
string(REGEX MATCHALL "[0-9]+" unknown "${architectures}")
list(REMOVE_ITEM unknown ${known})
if(unknown)
  message(FATAL_ERROR "${nvcc} cannot compile for ${unknown}. Set CMAKE_CUDA_ARCHITECTURES to "
    "native, or choose from ${usable}.")
endif()

set(CMAKE_CUDA_ARCHITECTURES ${architectures})
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler" FORCE)
endif()
enable_language(CUDA)
# CMake 3.25 does not know these flags.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)

find_package(CUDAToolkit)
find_file(cufft_header cufft.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(NOT TARGET CUDA::cudart_static)
  message(WARNING "Building without the CUDA backend: CMake finds no CUDA runtime for ${nvcc}.")
elseif(NOT cufft_header)
  message(WARNING "Building without the CUDA backend: ${CUDAToolkit_INCLUDE_DIRS} has no cufft.h.")
else()
  set(CENTERBURST_HAVE_CUDA ON)
endif()
