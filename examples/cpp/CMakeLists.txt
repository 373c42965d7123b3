cmake_minimum_required(VERSION 3.25)
project(pure_pursuit LANGUAGES CXX)

find_package(skidpad 0.1 REQUIRED)

add_executable(pure_pursuit pure_pursuit.cpp)
target_link_libraries(pure_pursuit PRIVATE skidpad::skidpad)
