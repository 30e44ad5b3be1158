#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

#include "kernel/source_map.h"
#include "runtime/program.h"

namespace warpsafe::lowering {

/// The `rt::Program` that the passes fill in as they go.
struct Tables {
  explicit Tables(const SourceMap& sources) : sources(sources) { program.sites.push_back({.role = rt::Role::Exit}); }

  uint32_t addSite(const llvm::Instruction& at, rt::Site site = {}) {
    site.chain = sources.chain(at);
    program.sites.push_back(std::move(site));
    return program.sites.size() - 1;
  }

  /// For a `kAccess` call.
  const rt::Site& siteOf(const llvm::CallInst& access) const {
    return program.sites[llvm::cast<llvm::ConstantInt>(access.getArgOperand(3))->getZExtValue()];
  }

  const SourceMap& sources;
  rt::Program program;
  /// For the function at hand, the number of each shared variable in `program.variables`, counted from 1.
  llvm::DenseMap<const llvm::GlobalVariable*, uint32_t> variables;
};

/// Replaces an instruction with a call that stops the program, should a thread get there.
void refuse(llvm::Instruction& instruction, const llvm::Twine& feature, Tables& tables);

}  // namespace warpsafe::lowering
