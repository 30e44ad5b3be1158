#include "frontend/cluster_shapes.h"

#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpsafe {

void markClusterShapes(const Compiled& compiled) {
  const auto sizeOf = [&](const clang::Expr* size) {
    return size ? size->EvaluateKnownConstInt(compiled.ast).getZExtValue() : 1;
  };
  for (llvm::Function& kernel : llvm::make_filter_range(*compiled.generator.GetModule(), isKernel)) {
    const clang::Decl* declaration = compiled.generator.GetDeclForMangledName(kernel.getName());
    const auto* shape = declaration ? declaration->getAttr<clang::CUDAClusterDimsAttr>() : nullptr;
    if (!shape) continue;
    kernel.addFnAttr(
        "nvvm.cluster_dim",
        llvm::formatv("{0},{1},{2}", sizeOf(shape->getX()), sizeOf(shape->getY()), sizeOf(shape->getZ())).str());
  }
}

}  // namespace warpsafe
