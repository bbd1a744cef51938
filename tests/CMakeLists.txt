find_package(GTest REQUIRED)

add_executable(centerburst_tests
  bad_pixel_test.cpp
  box_test.cpp
  burst_flag_test.cpp
  c_interface_test.cpp
  closed_form_test.cpp
  config_test.cpp
  correction_test.cpp
  direct_sum_test.cpp
  fourier_test.cpp
  fused_kernel_test.cpp
  library_test.cpp
  library_validation_test.cpp
  live_camera_test.cpp
  live_soak_test.cpp
  live_test.cpp
  op_fault_test.cpp
  pass_study_test.cpp
  reference_spline_test.cpp
  same_bits_test.cpp
  slip_test.cpp
  support/allocations.cpp
  support/backends.cpp
  support/direct_sum.cpp
  support/executions.cpp
  support/recipes.cpp
  support/signals.cpp
  thread_pool_test.cpp
  validation_test.cpp)
target_link_libraries(centerburst_tests PRIVATE centerburst_tools centerburst_library GTest::gtest_main)
if(CENTERBURST_HAVE_CUDA)
  target_sources(centerburst_tests PRIVATE gpu_memory_test.cpp pinned_memory_test.cpp stream_test.cpp)
  target_compile_definitions(centerburst_tests PRIVATE CENTERBURST_HAVE_CUDA)
endif()
add_subdirectory(formats)
# The suite's own code is not worth optimising; the code under test is.
target_compile_options(centerburst_tests PRIVATE -O0)
set_source_files_properties(support/direct_sum.cpp PROPERTIES COMPILE_OPTIONS -O2)

# One process, as each would have to start the GPU anew.
add_test(NAME centerburst_tests COMMAND centerburst_tests --gtest_brief=1)
