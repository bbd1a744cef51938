# All come from the system's packages; scripts/install-packages.sh names them.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # Before 0.8 the target has no namespace.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_library(LIBDEFLATE_LIBRARY deflate)
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h)
add_library(centerburst_inflate INTERFACE)
if(LIBDEFLATE_LIBRARY AND LIBDEFLATE_INCLUDE_DIR)
  target_compile_definitions(centerburst_inflate INTERFACE CENTERBURST_HAVE_LIBDEFLATE)
  target_include_directories(centerburst_inflate SYSTEM INTERFACE ${LIBDEFLATE_INCLUDE_DIR})
  target_link_libraries(centerburst_inflate INTERFACE ${LIBDEFLATE_LIBRARY})
else()
  find_package(ZLIB REQUIRED)
  target_link_libraries(centerburst_inflate INTERFACE ZLIB::ZLIB)
endif()
