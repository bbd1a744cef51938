add_library(centerburst_kernels STATIC
  frame_view.cpp
  relay.cpp
  schedule.cpp
  cpu/chain_runner.cpp
  cpu/complex_fft.cpp
  cpu/cpu_backend.cpp
  cpu/cpu_fourier.cpp
  cpu/cpu_runner.cpp
  cpu/real_fft.cpp
  cpu/rotated_row.cpp
  cpu/simd_kernels.cpp
  cpu/streaming_copy.cpp
  cpu/weight_cache.cpp)
target_link_libraries(centerburst_kernels PUBLIC centerburst_core)

# Compiles the inner loops for one instruction set. Unoptimised, they would be too slow to test.
function(add_simd_kernels name)
  set(target centerburst_simd_${name})
  add_library(${target} OBJECT cpu/simd/table.cpp)
  target_link_libraries(${target} PRIVATE centerburst_settings)
  target_compile_options(${target} PRIVATE -O3 -ffp-contract=fast -fno-trapping-math -fno-math-errno ${ARGN})
  target_compile_definitions(${target} PRIVATE
    CENTERBURST_ISA=${name} CENTERBURST_ISA_NAME="${name}" CENTERBURST_ISA_KERNELS=${name}_kernels)
  target_sources(centerburst_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

add_simd_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_simd_kernels(avx2 -mavx2 -mfma)
  add_simd_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
endif()

if(CENTERBURST_HAVE_CUDA)
  target_sources(centerburst_kernels PRIVATE
    cuda/back.cu
    cuda/columns.cu
    cuda/cuda_backend.cpp
    cuda/cuda_fourier.cpp
    cuda/cufft_path.cpp
    cuda/cufft_plan.cpp
    cuda/device.cpp
    cuda/device_program.cpp
    cuda/device_runner.cpp
    cuda/fill_weights.cu
    cuda/front.cu
    cuda/fused/float_samples.cu
    cuda/fused/integer_samples.cu
    cuda/fused_path.cpp
    cuda/pointwise.cu
    cuda/runtime.cpp
    cuda/steps.cu)
  target_link_libraries(centerburst_kernels PUBLIC CUDA::cudart_static CUDA::cufft)
else()
  target_sources(centerburst_kernels PRIVATE cuda/without_cuda.cpp)
endif()
