# All come from the system's packages; scripts/install-packages.sh names them.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # Before 0.8 the target has no namespace.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
# The archive serves the binaries of OwnRuntime.cmake.
find_library(YAML_CPP_ARCHIVE libyaml-cpp.a)
add_library(centerburst_yaml INTERFACE)
target_link_libraries(centerburst_yaml INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:CENTERBURST_OWN_RUNTIME>>,${YAML_CPP_ARCHIVE},yaml-cpp::yaml-cpp>)
