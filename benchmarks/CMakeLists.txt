find_library(FFTW_LIBRARY fftw3f REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)

foreach(program cpu_benchmark length_benchmark)
  add_executable(${program} ${program}.cpp)
  target_include_directories(${program} SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(${program} PRIVATE centerburst_tools ${FFTW_LIBRARY})
endforeach()

# The peer gets all that this processor offers.
target_sources(cpu_benchmark PRIVATE fftw_chain.cpp)
set_source_files_properties(fftw_chain.cpp PROPERTIES
  COMPILE_OPTIONS "-march=native;-ffp-contract=fast"
  COMPILE_DEFINITIONS CENTERBURST_ISA=native)

add_executable(live_benchmark live_benchmark.cpp)
target_link_libraries(live_benchmark PRIVATE centerburst_library)

if(CENTERBURST_HAVE_CUDA)
  add_executable(gpu_benchmark gpu_benchmark.cpp)
  target_link_libraries(gpu_benchmark PRIVATE centerburst_tools)
endif()
