# cmake -D SOURCE=lib -D OUTPUT=library_files.c -P embed_library.cmake: writes SOURCE/**.js as host/library_files.h says.
file(GLOB_RECURSE names RELATIVE ${SOURCE} ${SOURCE}/*.js)
list(TRANSFORM names REPLACE "\\.js$" "")
list(SORT names)
set(texts "")
set(entries "")
set(count 0)
foreach(name ${names})
    file(READ ${SOURCE}/${name}.js hex HEX)
    string(REGEX REPLACE "(................................)" "\\1\"\n\"" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" hex "${hex}")
    string(APPEND texts "static const char text_${count}[] =\n\"${hex}\";\n")
    string(APPEND entries "    {\"${name}\", text_${count}, sizeof text_${count} - 1},\n")
    math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"host/library_files.h\"\n${texts}"
    "const LibraryFile library_files[] = {\n${entries}};\n"
    "const uint32_t library_file_count = ${count};\nRealmSlot library_slots[${count}];\n_Atomic(Unit *) library_units[${count}];\n")
