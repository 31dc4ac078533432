# The library `web`: the files of web/, as the table that formats/web.h declares.

file(GLOB_RECURSE web_paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/web
     web/*.html web/*.css web/*.js)
list(TRANSFORM web_paths PREPEND ${PROJECT_SOURCE_DIR}/web/ OUTPUT_VARIABLE web_sources)
set(web_table ${PROJECT_BINARY_DIR}/generated/web_files.c)

add_custom_command(
  OUTPUT ${web_table}
  COMMAND ${CMAKE_COMMAND} "-DPATHS=${web_paths}" -DTABLE=${web_table}
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web
  DEPENDS ${web_sources} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding web/"
  VERBATIM)

add_library(web STATIC ${web_table})
