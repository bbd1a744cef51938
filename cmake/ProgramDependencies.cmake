# What restore and the Python module need beside the library's dependencies.

if(CENTERBURST_PORTABLE)
  set(HDF5_USE_STATIC_LIBRARIES ON)
  find_library(TIFF_LIBRARY libtiff.a REQUIRED)
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)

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

# Without libtiff, TIFF files are refused. From 4.5 on it keeps each file's messages apart.
find_package(TIFF 4.5)
add_library(centerburst_tiff INTERFACE)
if(TIFF_FOUND)
  target_compile_definitions(centerburst_tiff INTERFACE CENTERBURST_HAVE_TIFF)
  target_link_libraries(centerburst_tiff INTERFACE TIFF::TIFF)
endif()

# Without liblzf, h5py's LZF needs its HDF5 plugin.
find_library(LIBLZF_LIBRARY lzf)
find_path(LIBLZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf)
add_library(centerburst_lzf INTERFACE)
if(LIBLZF_LIBRARY AND LIBLZF_INCLUDE_DIR)
  target_compile_definitions(centerburst_lzf INTERFACE CENTERBURST_HAVE_LZF)
  target_include_directories(centerburst_lzf SYSTEM INTERFACE ${LIBLZF_INCLUDE_DIR})
  target_link_libraries(centerburst_lzf INTERFACE ${LIBLZF_LIBRARY})
endif()

# Without cpp-httplib there is no `restore view`. Debian splits it into a header and a library, which
# must be told the same features; elsewhere it is a header alone.
set(HTTPLIB_HEADER_DIR "" CACHE PATH "The folder of an httplib.h that needs no library")
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT HTTPLIB_HEADER_DIR)
  pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
endif()
if(HTTPLIB_HEADER_DIR)
  add_library(centerburst_httplib INTERFACE)
  target_include_directories(centerburst_httplib SYSTEM INTERFACE ${HTTPLIB_HEADER_DIR})
elseif(HTTPLIB_FOUND)
  add_library(centerburst_httplib ALIAS PkgConfig::HTTPLIB)
endif()
