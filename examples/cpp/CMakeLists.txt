cmake_minimum_required(VERSION 3.25)
project(late_flights LANGUAGES CXX)

find_package(sluice REQUIRED)
add_executable(late_flights late_flights.cpp)
target_link_libraries(late_flights PRIVATE sluice::sluice)
