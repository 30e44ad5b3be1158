warpsafe_layer(kernel USES warpsafe_report deps::llvm PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
