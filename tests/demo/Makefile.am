lib_LIBRARIES = libdemo.a
libdemo_a_SOURCES = src/demo.c
