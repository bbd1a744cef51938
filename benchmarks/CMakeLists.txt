if(CENTERBURST_HAVE_CUDA)
  add_executable(gpu_benchmark gpu_benchmark.cpp)
  target_link_libraries(gpu_benchmark PRIVATE centerburst_job)
endif()
