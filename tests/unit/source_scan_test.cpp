#include <gmock/gmock.h>

#include "frontend/include_prefix.h"
#include "frontend/respell.h"

namespace warpsafe {
namespace {

TEST(IncludePrefix, EndsAtTheLastIncludeOutsideAnyConditional) {
  const std::string text =
      "\xEF\xBB\xBF// c\r\n#define A 1\r\n# include <b> /* c */\r\n#if A\r\n#include <c>\r\nint x;\r\n#endif";
  const IncludePrefix prefix = includePrefixOf(text);
  EXPECT_EQ(prefix.directives, "#define A 1\n#include <b>\n");
  EXPECT_EQ(prefix.size, text.find("#if"));
  EXPECT_FALSE(prefix.usesFolder);
}

TEST(IncludePrefix, TakesWholeConditionals) {
  const std::string text = "#ifdef A\n#include \"a\"\n#else\n#include <b>\n#endif\n";
  EXPECT_EQ(includePrefixOf(text).directives, text);
  EXPECT_TRUE(includePrefixOf(text).usesFolder);
}

TEST(IncludePrefix, StopsAtWhatBelongsToTheFile) {
  for (const char* text : {"int x;\n#include <a>\n", "#pragma once\n#include <a>\n", "#line 7\n#include <a>\n",
                           "#define SYNC() __syncthreads()\n#include <a>\n", "#include <a//b>\n"})
    EXPECT_EQ(includePrefixOf(text).size, 0U) << text;
}

TEST(Respell, ClosesLaunchBracketsInPlace) {
  EXPECT_EQ(respellForClang("k<A<B> > << <n >> 1, 2 >> > (x);"), "k<A<B> > <<< n >> 1, 2 >>>  (x);");
  EXPECT_EQ(respellForClang("k<<<1, 2> > >(x);"), "k<<<1, 2>>>  (x);");
}

TEST(Respell, LeavesOtherBracketsAlone) {
  const std::string text = R"(friend S& operator<< <T>(S&); auto s = "<< <"; A<B<C<int>> >(1);)";
  EXPECT_EQ(respellForClang(text), std::nullopt);
}

TEST(Respell, MendsAssemblyInPlace) {
  EXPECT_EQ(respellForClang(R"(asm volatile("mov %0, %clock, %n1, %%tid;" :: "r"(f(a)) "l"(b));)"),
            R"(asm volatile("mov %0,%%clock, %n1, %%tid;" :: "r"(f(a)),"l"(b));)");
  EXPECT_EQ(respellForClang(R"(asm("mov a, %clock;"); asm(OP(a) " b;" : "=r"(x)); printf("%d, %lu", a ? b : c);)"),
            std::nullopt);
}

}  // namespace
}  // namespace warpsafe
