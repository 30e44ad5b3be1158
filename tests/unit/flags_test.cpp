#include "frontend/flags.h"

#include <gmock/gmock.h>

namespace warpsafe {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

CompileFlags parse(llvm::ArrayRef<std::string> words) {
  CompileFlags flags;
  while (!words.empty()) {
    const unsigned taken = llvm::cantFail(takeCompileFlag(words, flags));
    EXPECT_GT(taken, 0U) << words.front();
    words = words.drop_front(std::max(taken, 1U));
  }
  return flags;
}

TEST(Flags, TakesEverySpellingOfAPath) {
  EXPECT_THAT(parse({"-I/a", "-I", "/b", "-I=/c", "--include-path", "/d,/e", "--include-path=/f"}).includeDirs,
              ElementsAre("/a", "/b", "/c", "/d", "/e", "/f"));
  EXPECT_THAT(parse({"-isystem", "/a", "-isystem=/b", "-isystem/c"}).systemDirs, ElementsAre("/a", "/b", "/c"));
}

TEST(Flags, KeepsMacrosInOrderAndSplitsAtBareCommas) {
  EXPECT_THAT(parse({"-DA=1,B", "-U", "A", R"(-DC="x,y")", R"(--define-macro=D=1\,2)", "-Xcompiler", "-O2,-DE"}).macros,
              ElementsAre("-DA=1", "-DB", "-UA", R"(-DC="x,y")", "-DD=1,2", "-DE"));
}

TEST(Flags, NamesEachArchitectureOnce) {
  EXPECT_THAT(parse({"-arch=sm_80", "-gencode", "arch=compute_80,code=sm_86",
                     "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]"})
                  .architectures,
              ElementsAre("sm_80", "sm_90a"));
}

TEST(Flags, DropsWhatOnlySteersCodeGeneration) {
  EXPECT_TRUE(parse({"-O3", "-lineinfo", "-lcublas", "-Xptxas", "-v", "--threads", "0", "-m64"}).macros.empty());
}

TEST(Flags, RefusesBadValuesAndLeavesUnknownWords) {
  CompileFlags flags;
  for (const Words& words : {Words{"-I"}, Words{"-std=c99"}, Words{"-arch=80"}, Words{"-gencode", "code=sm_80"}})
    EXPECT_TRUE(llvm::errorToBool(takeCompileFlag(words, flags).takeError())) << words.front();
  EXPECT_EQ(llvm::cantFail(takeCompileFlag({"--strict"}, flags)), 0U);
}

}  // namespace
}  // namespace warpsafe
