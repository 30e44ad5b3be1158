#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/ValueHandle.h>

#include <array>
#include <memory>
#include <optional>

#include "kernel/device_code.h"
#include "kernel/launch_limits.h"
#include "report/shape.h"

namespace warpsafe {

/// How much the program says about the size of a block.
enum class BlockSize {
  Settled,  ///< It names every value that the size can take.
  Open,     ///< The size depends on something that the source leaves open.
  Lost,     ///< It settles the size in a way that was not followed.
};

/// One kernel under one launch, as a single flat function. Its parameters are all that the source leaves open, the
/// launch's facts are `llvm.assume` calls in its entry block, and of the special registers that describe the launch
/// it reads only `threadIdx` and `blockIdx`.
struct Instance {
  struct Erase {
    void operator()(llvm::Function* function) const { function->eraseFromParent(); }
  };

  std::unique_ptr<llvm::Function, Erase> body;
  const llvm::CallBase* shapeCall = nullptr;  ///< Null if the launch can never happen.
  /// The block's sizes as the host code computes them, which the kernel may also get as arguments.
  std::array<llvm::WeakTrackingVH, 3> blockAsWritten;
  bool runsKernel = true;
  BlockSize blockSize = BlockSize::Settled;
  bool assumesWholeWarps = false;  ///< Where the size is open.
  bool isWholeWarps = false;       ///< That assumption holds of every size that the block can have.
  bool assumesFlatDimensions = false;

  const llvm::Value* grid(unsigned axis) const { return shapeCall->getArgOperand(axis); }
  const llvm::Value* block(unsigned axis) const { return shapeCall->getArgOperand(3 + axis); }
  /// Of dynamic shared memory; null where there is no launch to say.
  const llvm::Value* sharedBytes() const;
  std::optional<Shape> constantBlock() const;
};

/// What the text of a kernel says about its block. Zero stands for a size of which it says nothing.
struct ImpliedShape {
  Shape sizes{};
  unsigned threads = 0;

  auto operator<=>(const ImpliedShape&) const = default;
};

struct ShapeDefaults {
  std::optional<Shape> block;  ///< For launches that leave the block's shape open.
  bool wholeWarps = true;      ///< Whether to take an open shape for a multiple of 32 threads.
  ImpliedShape implied;        ///< Only for an `openLaunch`.
};

/// The launch of a kernel that no host code launches, which leaves everything open.
Launch openLaunch(llvm::Function& kernel);

/// `launch.kernel` must be flat.
Instance instantiate(const Launch& launch, const ShapeDefaults& defaults);

/// The host's side of a launch alone, which is not taken to keep to the `limits` that this gives.
Instance instantiateHost(const Launch& launch, std::vector<LaunchLimit>& limits);

/// Whether the program settles this parameter of an instance in a way that was not followed.
bool isLost(const llvm::Argument& input);

/// The axis, if `value` reads `threadIdx` or `blockIdx`.
std::optional<unsigned> threadIndexAxis(const llvm::Value& value);
std::optional<unsigned> blockIndexAxis(const llvm::Value& value);

}  // namespace warpsafe
