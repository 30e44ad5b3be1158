warpsafe_layer(report USES deps::llvm)
