warpsafe_layer(analysis USES warpsafe_kernel deps::z3 PRECOMPILE <llvm/IR/IntrinsicInst.h> <llvm/Analysis/LoopInfo.h> <z3++.h>)
