cmake_minimum_required(VERSION 3.25)
project(demo C CXX)

option(USE_GPERFTOOLS "Use tcmalloc if it is found" ON)
option(USE_NVTX "Mark ranges for the profiler" OFF)

add_library(demo SHARED src/demo.c)

if(USE_GPERFTOOLS)
  find_library(TCMALLOC_LIBRARY tcmalloc)
  if(TCMALLOC_LIBRARY)
    target_link_libraries(demo PRIVATE ${TCMALLOC_LIBRARY})
  endif()
endif()

if(USE_NVTX)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(demo PRIVATE DEMO_NVTX)
  target_link_libraries(demo PRIVATE CUDA::nvToolsExt)
endif()
