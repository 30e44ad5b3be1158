#include "kernel/launch_limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpsafe {

namespace {

/// The numbers of an attribute such as "16,16", with 1 for those that it leaves out.
std::optional<Shape> shapeAttribute(const llvm::Function& kernel, llvm::StringRef name) {
  if (!kernel.hasFnAttribute(name)) return std::nullopt;
  Shape shape{1, 1, 1};
  const auto texts = llvm::to_vector(llvm::split(kernel.getFnAttribute(name).getValueAsString(), ','));
  for (auto [size, text] : llvm::zip(shape, texts))
    if (text.getAsInteger(10, size) || size == 0) return std::nullopt;
  return shape;
}

}  // namespace

Shape clusterShape(const llvm::Function& kernel) {
  return shapeAttribute(kernel, "nvvm.cluster_dim").value_or(Shape{1, 1, 1});
}

bool hasLaunchBound(const llvm::Function& kernel) { return shapeAttribute(kernel, "nvvm.maxntid").has_value(); }

unsigned launchBound(const llvm::Function& kernel) {
  const std::optional<Shape> bounds = shapeAttribute(kernel, "nvvm.maxntid");
  return bounds ? std::min(threadsIn(*bounds), kMaxThreads) : kMaxThreads;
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
  if (llvm::Value* bytes = shape.getArgOperand(6); bytes != builder.getInt64(kAnySharedBytes)) {
    const bool mayOptIn = !kernel.hasFnAttribute(kOnlyLaunchedAttribute);
    const uint64_t granted = mayOptIn ? kMaxSharedBytes : kDefaultSharedBytes;
    limits.push_back({builder.CreateICmpULE(bytes, builder.getInt64(granted)),
                      llvm::formatv("it asks for more than {0} KiB of shared memory{1}", granted >> 10,
                                    mayOptIn ? "" : ", and no `cudaFuncSetAttribute` allows the kernel that")});
  }
  for (const auto [axis, size] : llvm::enumerate(clusterShape(kernel)))
    if (size > 1)
      limits.push_back(
          {builder.CreateIsNull(builder.CreateURem(shape.getArgOperand(axis), builder.getInt32(size))),
           llvm::formatv("its grid's size in {0} is no multiple of the cluster's {1}", "xyz"[axis], size)});
  return limits;
}

}  // namespace warpsafe
