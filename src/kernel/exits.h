#pragma once

#include <llvm/IR/Function.h>

namespace warpsafe {

/// Whether the block ends in the branch on `kReturnMarker`.
bool isReturnMarker(const llvm::BasicBlock& block);

/// Makes every marked `return` a plain branch.
void dropReturnMarkers(llvm::Function& function);

/// To be called on a helper before it is inlined, while its own code can still be told from its caller's.
void markHelperReturns(llvm::Function& helper);

/// In a flat kernel, makes a plain branch of each marked `return` after which the kernel still does something.
void dropInnerReturnMarkers(llvm::Function& kernel);

/// Turns the remaining markers, and PTX's `exit`, into exit blocks. No pass may merge blocks afterwards.
void resolveReturnMarkers(llvm::Function& kernel);

/// Whether the block ends in PTX's `exit`, before `resolveReturnMarkers` has made it an exit block.
bool endsInPtxExit(const llvm::BasicBlock& block);

/// Whether threads leave the kernel at the end of this block. Its branch is a *ghost edge*: no thread takes it, and it
/// leads to where the threads would have gone on.
bool isExit(const llvm::BasicBlock& block);

/// Replaces each branch to a trap or a failed assertion with the assumption that it is not taken.
void pruneTraps(llvm::Function& function);

}  // namespace warpsafe
