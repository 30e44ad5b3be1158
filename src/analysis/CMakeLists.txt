warpsafe_layer(analysis USES warpsafe_kernel deps::z3
  PRECOMPILE <bitset> <deque> <map> <set> <llvm/ADT/MapVector.h> <llvm/ADT/SetVector.h> <llvm/Analysis/LoopInfo.h>
             <llvm/IR/ConstantRange.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/Operator.h>)
