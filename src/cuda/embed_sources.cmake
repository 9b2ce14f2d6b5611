# Writes OUTPUT, a list of {name, text} initialisers for the FILES under ROOT, from which NVRTC reads its headers.
set(rows "")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
