# Makes one text of a page, its styles and its scripts, for the program to hold.

set(shared_web_folder ${CMAKE_CURRENT_LIST_DIR})

# Appends files to a variable. The build configures again when one of them changes.
function(centerburst_read_web_files variable folder)
  foreach(name IN LISTS ARGN)
    file(READ ${folder}/${name} text)
    string(APPEND ${variable} "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

# Defines `variable`, which `header` declares, as web/page.html of the calling folder. Its own files
# follow the shared ones, and each script needs only earlier ones.
function(centerburst_embed_page target header variable)
  cmake_parse_arguments(PARSE_ARGV 3 own "" "" "STYLE;SCRIPTS")
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/web)
  centerburst_read_web_files(style ${shared_web_folder} drawing.css)
  centerburst_read_web_files(style ${folder} ${own_STYLE})
  centerburst_read_web_files(script ${shared_web_folder}
    text.js curve.js pixels.js colours.js frame.js chart.js raster.js image.js)
  centerburst_read_web_files(script ${folder} ${own_SCRIPTS})
  centerburst_read_web_files(page ${folder} page.html)
  string(CONFIGURE "${page}" page @ONLY)
  configure_file(${shared_web_folder}/page_text.cpp.in page_text.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
  # It changes more often than the code, and is longer than a standard string literal.
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp TARGET_DIRECTORY ${target}
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
