warpsafe_layer(lowering USES warpsafe_kernel PRECOMPILE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
