# Sets CENTERBURST_HAVE_CUDA, and enables the language if it is true.

set(CENTERBURST_HAVE_CUDA OFF)
if(CENTERBURST_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CENTERBURST_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Building without the CUDA backend")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # This machine's GPU. Without one, code that the driver can compile for Turing and all later GPUs.
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 75)
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()

enable_language(CUDA)
# CMake 3.25 does not know these flags.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit 12 REQUIRED)
set(CENTERBURST_HAVE_CUDA ON)
