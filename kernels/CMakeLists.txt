add_library(centerburst_kernels STATIC)
centerburst_add_folders(centerburst_kernels . cpu survey)
target_link_libraries(centerburst_kernels PUBLIC centerburst_core Eigen3::Eigen)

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
  centerburst_add_folders(centerburst_kernels cuda)
  centerburst_add_cuda_folder(centerburst_kernels cuda)
  target_sources(centerburst_kernels PRIVATE cuda/fused/short_kernels.cu cuda/fused/long_kernels.cu)
  # cuFFT is loaded when it is first needed.
  target_link_libraries(centerburst_kernels PUBLIC CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(centerburst_kernels PRIVATE
    CENTERBURST_CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
else()
  centerburst_add_folders(centerburst_kernels cuda/absent)
endif()
