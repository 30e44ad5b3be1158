#include "kernel/launch_limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpsafe {

constexpr llvm::StringLiteral kBounds = "nvvm.maxntid";

bool hasLaunchBound(const llvm::Function& kernel) { return kernel.hasFnAttribute(kBounds); }

unsigned launchBound(const llvm::Function& kernel) {
  if (!hasLaunchBound(kernel)) return kMaxThreads;
  unsigned threads = 1;
  for (const llvm::StringRef part : llvm::split(kernel.getFnAttribute(kBounds).getValueAsString(), ',')) {
    unsigned size = 0;
    threads *= part.getAsInteger(10, size) ? kMaxThreads : size;
  }
  return std::min(threads, kMaxThreads);
}

std::vector<LaunchLimit> launchLimits(llvm::CallBase& shape, const llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&shape);
  std::vector<LaunchLimit> limits;
  for (const auto [slot, most] : llvm::enumerate(kShapeLimits)) {
    llvm::Value* lessOne = builder.CreateSub(shape.getArgOperand(slot), builder.getInt32(1));
    limits.push_back({builder.CreateICmpULT(lessOne, builder.getInt32(most)),
                      llvm::formatv("its {0}'s size in {1} is not between 1 and {2}", slot < 3 ? "grid" : "block",
                                    "xyz"[slot % 3], most)});
  }
  llvm::Value* threads =
      builder.CreateMul(shape.getArgOperand(3), builder.CreateMul(shape.getArgOperand(4), shape.getArgOperand(5)));
  const unsigned most = launchBound(kernel);
  limits.push_back({builder.CreateICmpULE(threads, builder.getInt32(most)),
                    llvm::formatv("its block has more than {0} threads{1}", most,
                                  most < kMaxThreads ? ", the most that the kernel's `__launch_bounds__` allow" : "")});
  if (llvm::Value* bytes = shape.getArgOperand(6); bytes != builder.getInt64(kAnySharedBytes))
    limits.push_back({builder.CreateICmpULE(bytes, builder.getInt64(kMaxSharedBytes)),
                      llvm::formatv("it asks for more than {0} KiB of shared memory", kMaxSharedBytes >> 10)});
  return limits;
}

}  // namespace warpsafe
