warpsafe_layer(report USES deps::llvm)
target_compile_definitions(warpsafe_report PRIVATE WARPSAFE_VERSION="${PROJECT_VERSION}")
