# `restore view`. Only the program links it.

add_library(centerburst_view STATIC)
centerburst_add_folders(centerburst_view .)
target_link_libraries(centerburst_view PUBLIC centerburst_tools)

centerburst_embed_page(centerburst_view tools/view/page_text.hpp centerburst::view::page_text
  STYLE page.css
  SCRIPTS server.js status.js lane.js fields.js recipe.js pointer.js plot.js measure.js selection.js
    comparing.js spectra.js zoom.js picture.js trace.js findings.js saving.js viewer.js)

if(TARGET centerburst_httplib)
  centerburst_add_folders(centerburst_view http)
  # The library's <netinet/tcp.h> clashes with the kernel's header.
  set_source_files_properties(http/header_guards.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(centerburst_view PRIVATE centerburst_httplib)
else()
  centerburst_add_folders(centerburst_view http/absent)
endif()
