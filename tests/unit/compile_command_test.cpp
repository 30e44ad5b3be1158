#include "project/compile_command.h"

#include <gmock/gmock.h>

#include "frontend/options_files.h"

namespace warpsafe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

llvm::Expected<CompileCommand> read(llvm::StringRef line, const Files& files) {
  llvm::vfs::InMemoryFileSystem memory;
  for (const auto& [path, text] : files) memory.addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
  return readCompileCommand(splitWords(line), "/no-build", memory);
}

CompileCommand parse(llvm::StringRef line, const Files& files = {}) { return llvm::cantFail(read(line, files)); }

TEST(CompileCommand, FindsTheCompilerBehindLaunchers) {
  const CompileCommand command = parse("cmake -E env A=1 ccache /no-cuda/bin/nvcc -DA -c a.cu -o b.cu -MT c.cu");
  EXPECT_EQ(command.toolkit, "/no-cuda");
  EXPECT_THAT(command.inputs, ElementsAre("a.cu"));
  EXPECT_THAT(command.flags.macros, ElementsAre("-DA"));
}

TEST(CompileCommand, TakesAnUnknownCompilerForNvcc) {
  EXPECT_THAT(parse("./cc.sh -ccbin clang++ -arch sm_90 a.cu").flags.architectures, ElementsAre("sm_90"));
}

TEST(CompileCommand, TellsCudaFromOtherLanguages) {
  EXPECT_TRUE(parse("nvcc -c a.cu").compilesAsCuda("a.cu"));
  EXPECT_TRUE(parse("nvcc -x cu -c a.cpp").compilesAsCuda("a.cpp"));
  EXPECT_TRUE(parse("clang++ -xcuda -c a.cpp").compilesAsCuda("a.cpp"));
  EXPECT_FALSE(parse("nvcc -c a.cpp").compilesAsCuda("a.cpp"));
  EXPECT_FALSE(parse("clang++ -x hip -c a.cu").compilesAsCuda("a.cu"));
  EXPECT_FALSE(parse("gcc -E -x c++ a.cu").compilesAsCuda("a.cu"));
}

TEST(CompileCommand, PassesOverWhatItCannotUse) {
  const CompileCommand command =
      parse("nvcc -fopenmp -gencode arch=compute_52,code=sm_52 --new-flag -std=c++03 -arch=sm_86 -Iinclude a.cu");
  EXPECT_THAT(command.flags.architectures, ElementsAre("sm_86"));
  EXPECT_THAT(command.flags.includeDirs, ElementsAre("/no-build/include"));
  EXPECT_EQ(command.flags.standardOrDefault(), "c++17");
}

TEST(CompileCommand, ReadsTheHostCompilersPathsAndMacros) {
  const CompileFlags flags = parse("nvcc -Xcompiler=-isystem,lib,-DA -Xcompiler '-Wall -I one -U B' a.cu").flags;
  EXPECT_THAT(flags.systemDirs, ElementsAre("/no-build/lib"));
  EXPECT_THAT(flags.includeDirs, ElementsAre("/no-build/one"));
  EXPECT_THAT(flags.macros, ElementsAre("-DA", "-UB"));
}

TEST(CompileCommand, ReadsClangsSpellings) {
  const CompileCommand command = parse(
      "clang++-22 --offload-arch=sm_80,sm_90 --cuda-gpu-arch=sm_75 -D F=f,g -std=gnu++1z -fcuda-rdc "
      "--cuda-path=/no-cuda "
      "-Xclang -DNOT -o out.cu a.cu");
  EXPECT_THAT(command.flags.architectures, ElementsAre("sm_80", "sm_90", "sm_75"));
  EXPECT_THAT(command.flags.macros, ElementsAre("-D__CUDA_ARCH_LIST__=750,800,900", "-DF=f,g"));
  EXPECT_EQ(command.flags.standard, "c++17");
  EXPECT_TRUE(command.flags.relocatable);
  EXPECT_EQ(command.toolkit, "/no-cuda");
  EXPECT_THAT(command.inputs, ElementsAre("a.cu"));
}

TEST(CompileCommand, ExpandsOptionsFilesInPlace) {
  const Files files = {
      {"/no-build/a", "-DA\r\n@b -DC"}, {"/no-build/b", "\xEF\xBB\xBF'-DB=1 2'"}, {"/no-build/d", "-DD"}};
  EXPECT_THAT(parse("nvcc -D0 --options-file a,d -optf=d -DE", files).flags.macros,
              ElementsAre("-D0", "-DA", "-DB=1 2", "-DC", "-DD", "-DD", "-DE"));
}

TEST(CompileCommand, RefusesOptionsFilesThatNeverEnd) {
  EXPECT_THAT(toString(read("nvcc @a", {{"/no-build/a", "@a @a"}}).takeError()), HasSubstr("without end"));
  EXPECT_THAT(toString(read("nvcc -optf", {}).takeError()), HasSubstr("needs a value"));
}

}  // namespace
}  // namespace warpsafe
