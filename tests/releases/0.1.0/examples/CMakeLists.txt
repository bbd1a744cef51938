# A project of its own, for an installed Centerburst:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build/examples
cmake_minimum_required(VERSION 3.25)
project(centerburst_examples LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(CENTERBURST_CHECKOUT)
  add_subdirectory(${CENTERBURST_CHECKOUT} centerburst)
else()
  find_package(centerburst REQUIRED)
endif()

add_executable(absorbance absorbance.cpp)
add_executable(live_camera live_camera.cpp)
add_executable(line_in_c line_in_c.c)
target_link_libraries(absorbance PRIVATE centerburst::centerburst)
target_link_libraries(live_camera PRIVATE centerburst::centerburst)
target_link_libraries(line_in_c PRIVATE centerburst::centerburst m)
