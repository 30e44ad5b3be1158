#include "frontend/launch/linkage.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include "frontend/launch/host_index.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

/// As `Surroundings` has it.
std::string linkName(const NamedDecl* decl) {
  if (decl->getIdentifier()) return decl->getName().str();
  const auto* method = dyn_cast<CXXMethodDecl>(decl);
  return method ? nameOf(method->getParent()).str() : "operator";
}

}  // namespace

bool Linkage::isInMainFile(const Decl* decl) const { return ast_.getSourceManager().isInMainFile(decl->getLocation()); }

/// MPI, cuDNN and the like are often found through `-I`, but know nothing of the program's names.
bool Linkage::belongsToCLibrary(const NamedDecl* decl) const {
  if (!decl->getDeclContext()->isExternCContext()) return false;
  const SourceManager& sources = ast_.getSourceManager();
  for (SourceLocation at = decl->getLocation();;) {
    at = sources.getIncludeLoc(sources.getFileID(sources.getExpansionLoc(at)));
    if (at.isInvalid()) return false;
    if (*sources.getCharacterData(at) == '<') return true;
  }
}

void Linkage::noteUndefined(const NamedDecl* decl) {
  hasUnseenFiles_ = hasUnseenFiles_ || (!isDefinedElsewhere(decl) && !belongsToCLibrary(decl));
}

bool Linkage::isDefinedElsewhere(const NamedDecl* decl) const { return surroundings_.defined.contains(linkName(decl)); }

Outsiders Linkage::usersOfExternal(const NamedDecl* decl) const {
  if (surroundings_.used.contains(linkName(decl))) return Outsiders::Known;
  if (!hasMain_) return Outsiders::Anyone;
  return hasUnseenFiles_ ? Outsiders::Unseen : Outsiders::None;
}

Outsiders Linkage::usersOf(const FunctionDecl* definition) const {
  if (!definition->isExternallyVisible() || definition->isMain()) return Outsiders::None;
  const Outsiders users = usersOfExternal(definition);
  const GVALinkage linkage = ast_.GetGVALinkageForFunction(definition);
  // Any file that needs a header's template or inline function makes its own copy, and is checked with that.
  const bool isStrong = linkage == GVA_StrongExternal || linkage == GVA_StrongODR;
  if (users == Outsiders::Known) return isStrong || isInMainFile(definition) ? users : Outsiders::None;
  if (!isKernel(definition)) return isStrong ? users : Outsiders::None;
  // A file out of sight learns of a kernel from a header.
  const bool isOffered = isInMainFile(definition) && !isInMainFile(definition->getFirstDecl());
  return users == Outsiders::Unseen && isOffered ? users : Outsiders::None;
}

Outsiders Linkage::usersOf(const VarDecl* variable) const {
  if (!variable->isExternallyVisible() || variable->isStaticLocal()) return Outsiders::None;
  const Outsiders users = usersOfExternal(variable);
  // Unless device code is relocatable, each file has device variables of its own.
  const bool isOwn = isOnDevice(variable) && !ast_.getLangOpts().GPURelocatableDeviceCode;
  return isOwn && users != Outsiders::Known ? Outsiders::None : users;
}

}  // namespace warpsafe::launch
