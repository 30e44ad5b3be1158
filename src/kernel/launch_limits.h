#pragma once

#include <llvm/IR/InstrTypes.h>

#include <array>
#include <string>
#include <vector>

#include "report/shape.h"

namespace warpsafe {

/// The greatest grid and block that CUDA launches, in the order of `kShapeMarker`'s arguments.
inline constexpr std::array<unsigned, 6> kShapeLimits{0x7fffffff, 65535, 65535, kMaxThreads, kMaxThreads, 64};
/// The most shared memory that any GPU gives a block.
inline constexpr uint64_t kMaxSharedBytes = 227 << 10;
/// The most that a kernel gets unless `cudaFuncSetAttribute` allows it more.
inline constexpr uint64_t kDefaultSharedBytes = 48 << 10;
/// Marks a kernel that the program names only to launch it, and so never in that call.
inline constexpr llvm::StringLiteral kOnlyLaunchedAttribute = "warpsafe-only-launched";
/// Stands for the size of dynamic shared memory where there is no launch to say.
inline constexpr uint64_t kAnySharedBytes = UINT64_MAX;

/// A condition without which a launch does not start.
struct LaunchLimit {
  llvm::Value* holds;
  std::string breach;  ///< As in "its block has more than 1024 threads".
};

/// Computes them just ahead of `shape`, a call of `kShapeMarker`.
std::vector<LaunchLimit> launchLimits(llvm::CallBase& shape, const llvm::Function& kernel);

/// The most threads that `__launch_bounds__` allows in a block.
unsigned launchBound(const llvm::Function& kernel);
bool hasLaunchBound(const llvm::Function& kernel);
/// In blocks, by `__cluster_dims__`.
Shape clusterShape(const llvm::Function& kernel);

}  // namespace warpsafe
