# What the public headers declare. The program's own targets link these objects directly.
add_library(centerburst_library OBJECT
  arrays.cpp
  c_interface.cpp
  device_run.cpp
  execution.cpp
  fourier.cpp
  host_run.cpp
  line_collector.cpp
  live.cpp
  live_queue.cpp
  plan.cpp
  recipe_sources.cpp
  runner.cpp
  typed_stages.cpp)
target_link_libraries(centerburst_library PUBLIC centerburst_pipeline)

add_library(centerburst SHARED)
add_library(centerburst::centerburst ALIAS centerburst)
target_link_libraries(centerburst PRIVATE centerburst_library)
target_include_directories(centerburst INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(centerburst INTERFACE cxx_std_20)
target_link_options(centerburst PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(centerburst PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(centerburst-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/centerburst)
install(TARGETS centerburst EXPORT centerburst COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT library)
install(EXPORT centerburst NAMESPACE centerburst:: FILE centerburst-config.cmake
  DESTINATION ${package_folder} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/centerburst-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)
