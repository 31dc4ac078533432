# A script: writes the files in PATHS to TABLE, as the C definition of web_files.

set(rows)
foreach(path ${PATHS})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${bytes}")
  string(APPEND rows "    {\"${path}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${TABLE} "#include \"formats/web.h\"\n\nconst struct web_file web_files[] = {\n${rows}    {0}};\n")
