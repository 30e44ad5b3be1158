#include "frontend/compile.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstrTypes.h>

namespace warpsafe {
namespace {

using Lines = std::multiset<unsigned>;

/// Neither file is on disk.
DeviceCode compileText(const std::string& text, const std::string& header = "") {
  return llvm::cantFail(compileDevice({.path = "/unsaved/a.cu",
                                       .toolkit = llvm::cantFail(findToolkit()),
                                       .overlay = {{"/unsaved/a.cu", text}, {"/unsaved/a.cuh", header}}}));
}

Lines linesCalling(const DeviceCode& code, llvm::StringRef name) {
  Lines lines;
  if (const llvm::Function* function = code.module->getFunction(name))
    for (const llvm::User* user : function->users()) lines.insert(cast<llvm::CallBase>(user)->getDebugLoc().getLine());
  return lines;
}

constexpr const char* kReturns = R"(
  struct S { __device__ int get(int n) { if (n) return 1; return 2; } };
  template <class T> __device__ T pick(T n) { if (n) return n; return 0; }
  constexpr int folded(int n) { if (n) return 1; return 2; }
  __global__ void kernel(int* p) {
    auto generic = [](auto n) { if (n) return 1; return 2; };
    static_assert(generic(1) == 1);
    if (*p) return;
    *p = S().get(*p) + pick(*p) + pick(1.0) + folded(*p) + generic(*p);
    return;
  })";

TEST(Compile, MarksEarlyReturns) {
  EXPECT_EQ(linesCalling(compileText(kReturns), kReturnMarker), (Lines{2, 3, 3, 6, 8}));
}

TEST(Compile, MarksEarlyReturnsInCachedHeaders) {
  const DeviceCode code = compileText("#include \"a.cuh\"\n", kReturns);
  EXPECT_EQ(linesCalling(code, kReturnMarker), (Lines{2, 3, 3, 6, 8}));
  EXPECT_EQ(code.userFiles.lookup("/unsaved/a.cuh"), "/unsaved/a.cuh");
}

TEST(Compile, SeesEachEditOfAnUnsavedHeader) {
  const std::string text = "#include \"a.cuh\"\n__global__ void kernel(int* p) { if (*p) LEAVE; }";
  EXPECT_EQ(linesCalling(compileText(text, "#define LEAVE return"), kReturnMarker), Lines{2});
  EXPECT_EQ(linesCalling(compileText(text, "#define LEAVE *p = 1"), kReturnMarker), Lines{});
}

TEST(Compile, LeavesTheCodeOpenToAnalysis) {
  const DeviceCode code = compileText("__global__ void kernel(float* p) { assert(*p); *p = sinf(*p); }");
  EXPECT_EQ(linesCalling(code, "__assertfail").size(), 1U);
  EXPECT_TRUE(code.module->getFunction("__nv_sinf")->isDeclaration());
  const llvm::Function& kernel = *code.module->getFunction("_Z6kernelPf");
  EXPECT_FALSE(kernel.hasOptNone() || kernel.hasFnAttribute(llvm::Attribute::NoInline));
  EXPECT_EQ(kernel.getArg(0)->getName(), "p");
}

}  // namespace
}  // namespace warpsafe
