warpsafe_layer(cli USES warpsafe_analysis warpsafe_frontend)

add_executable(warpsafe main.cpp)
target_compile_definitions(warpsafe PRIVATE WARPSAFE_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsafe PRIVATE warpsafe_cli)
