cmake_minimum_required(VERSION 3.20)
project(capture LANGUAGES C)

find_package(Sonde 0.1 REQUIRED)
add_executable(capture capture.c)
target_link_libraries(capture PRIVATE Sonde::probe ${CMAKE_DL_LIBS})
