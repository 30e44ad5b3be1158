#include "frontend/written_sites.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "frontend/user_sources.h"
#include "kernel/device_code.h"
#include "kernel/traps.h"

namespace warpsafe {
namespace {

using namespace clang;

std::optional<SiteKind> kindOfIntrinsic(StringRef name) {
  if (name.starts_with("__syncthreads") || name.starts_with("__barrier_sync")) return SiteKind::Barrier;
  if (name == "__syncwarp" || (name.starts_with("__") && name.ends_with("_sync"))) return SiteKind::WarpCall;
  return std::nullopt;
}

/// For `group.name(...)` or `name(group, ...)`, where the group is cooperative groups' or CUB's.
std::optional<SiteKind> kindOfCollective(StringRef name, QualType group) {
  const auto type = [&] { return group.getCanonicalType().getAsString(); };
  if (llvm::is_contained({"sync", "shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all", "match_any",
                          "match_all", "reduce", "inclusive_scan", "exclusive_scan"},
                         name)) {
    const std::string text = type();
    if (!StringRef(text).contains("cooperative_groups::")) return std::nullopt;
    const bool inWarp = StringRef(text).contains("thread_block_tile") || StringRef(text).contains("coalesced_group");
    return inWarp ? SiteKind::WarpCall : SiteKind::Barrier;
  }
  if (!llvm::is_contained({"Sum", "Reduce", "InclusiveSum", "ExclusiveSum", "InclusiveScan", "ExclusiveScan", "Sort"},
                          name))
    return std::nullopt;
  const std::string text = type();
  if (!StringRef(text).contains("cub::")) return std::nullopt;
  return StringRef(text).contains("::Warp") ? SiteKind::WarpCall : SiteKind::Barrier;
}

std::optional<SiteKind> kindOfAssembly(StringRef text) {
  const auto has = [&](std::initializer_list<StringRef> mnemonics) {
    return llvm::any_of(mnemonics, [&](StringRef mnemonic) { return text.contains(mnemonic); });
  };
  if (has({"bar.sync", "bar.red", "bar.arrive", "bar.cta", "barrier.sync", "barrier.red", "barrier.arrive",
           "barrier.cta", "barrier.cluster", "mbarrier.test_wait", "mbarrier.try_wait"}))
    return SiteKind::Barrier;
  if (has({"bar.warp.sync", "shfl.sync", "vote.sync", "match.any.sync", "match.all.sync", "redux.sync", "elect.sync",
           "wgmma.", "setmaxnreg.", "tcgen05."}))
    return SiteKind::WarpCall;
  return std::nullopt;
}

StringRef identifierOf(DeclarationName name) {
  return name.isIdentifier() && name ? name.getAsIdentifierInfo()->getName() : "";
}

class WrittenSiteFinder : public DynamicRecursiveASTVisitor {
 public:
  explicit WrittenSiteFinder(const UserSources& userSources) : userSources_(userSources) {}

  std::vector<WrittenSite> sites;

  bool TraverseDecl(Decl* declaration) override {
    if (!declaration || !userSources_.contains(declaration->getLocation())) return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (!function) return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    if (function->isTemplateInstantiation()) return true;
    enclosing_.push_back(function);
    DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    enclosing_.pop_back();
    return true;
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) override {
    enclosing_.push_back(lambda->getCallOperator());
    TraverseStmt(lambda->getBody());
    enclosing_.pop_back();
    return true;
  }

  bool VisitVarDecl(VarDecl* variable) override {
    if (variable->hasAttr<CUDASharedAttr>()) add(SiteKind::SharedBuffer, variable->getLocation());
    return true;
  }

  bool VisitGCCAsmStmt(GCCAsmStmt* statement) override {
    if (const auto* text = dyn_cast<StringLiteral>(statement->getAsmStringExpr()))
      add(kindOfAssembly(text->getBytes()), statement->getBeginLoc());
    return true;
  }

  bool VisitCallExpr(CallExpr* call) override {
    const Expr* callee = call->getCallee()->IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<MemberExpr>(callee)) {
      addMember(member->getMemberNameInfo(), member->getBase()->IgnoreImpCasts()->getType());
    } else if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(callee)) {
      addMember(member->getMemberNameInfo(), member->getBaseType());
    } else if (const auto* member = dyn_cast<UnresolvedMemberExpr>(callee)) {
      addMember(member->getMemberNameInfo(), member->getBaseType());
    } else if (const auto* reference = dyn_cast<DeclRefExpr>(callee)) {
      addFree(*call, *reference->getDecl());
    } else if (const auto* lookup = dyn_cast<UnresolvedLookupExpr>(callee); lookup && lookup->getNumDecls() > 0) {
      addFree(*call, **lookup->decls_begin());
    }
    return true;
  }

 private:
  void addMember(const DeclarationNameInfo& name, QualType object) {
    add(kindOfCollective(identifierOf(name.getName()), object), name.getLoc());
  }

  void addFree(const CallExpr& call, const NamedDecl& callee) {
    const StringRef name = identifierOf(callee.getDeclName());
    std::optional<SiteKind> kind = kindOfIntrinsic(name);
    if (!kind && call.getNumArgs() > 0) kind = kindOfCollective(name, call.getArg(0)->IgnoreImpCasts()->getType());
    // A built-in such as __syncthreads is declared where it is first used.
    if (kind && (callee.isImplicit() || !userSources_.contains(callee.getLocation()))) add(kind, call.getExprLoc());
  }

  void add(std::optional<SiteKind> kind, SourceLocation at) {
    if (!kind || enclosing_.empty()) return;
    WrittenSite written{.site = {*kind, userSources_.locate(at)}};
    for (const FunctionDecl* function : enclosing_)
      written.functions.push_back(userSources_.locate(function->getLocation()));
    const FunctionDecl& outermost = *enclosing_.front();
    const std::string name = "`" + outermost.getNameAsString() + "`";
    written.reason = outermost.isTemplated() ? "no checked file instantiates " + name + " for a kernel"
                                             : "no kernel in the checked files calls " + name;
    sites.push_back(std::move(written));
  }

  const UserSources& userSources_;
  std::vector<const FunctionDecl*> enclosing_;
};

/// The kernels, and every function and table that they refer to.
llvm::SetVector<const llvm::Constant*> reachedBy(llvm::ArrayRef<const llvm::Function*> kernels) {
  llvm::SetVector<const llvm::Constant*> reached(kernels.begin(), kernels.end());
  const auto follow = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values())
      if (isa_and_present<llvm::Constant>(operand) && !isa<llvm::ConstantData>(operand))
        reached.insert(cast<llvm::Constant>(operand));
  };
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const auto* function = dyn_cast<llvm::Function>(reached[next]))
      llvm::for_each(llvm::instructions(*function), follow);
    else
      follow(*reached[next]);
  }
  return reached;
}

using SourceLines = std::set<std::pair<StringRef, unsigned>>;

/// Where the user's functions that the kernels reach are declared.
SourceLines linesReachedBy(llvm::ArrayRef<const llvm::Function*> kernels,
                           const llvm::StringMap<std::string>& userFiles) {
  SourceLines lines;
  for (const llvm::Constant* constant : reachedBy(kernels)) {
    const auto* function = dyn_cast<llvm::Function>(constant);
    const llvm::DISubprogram* source = function ? function->getSubprogram() : nullptr;
    if (!source) continue;
    if (const auto file = userFiles.find(source->getFilename()); file != userFiles.end())
      lines.emplace(file->second, source->getLine());
  }
  return lines;
}

}  // namespace

std::vector<WrittenSite> writtenSitesIn(llvm::ArrayRef<Decl*> declarations, const UserSources& userSources) {
  WrittenSiteFinder finder(userSources);
  for (Decl* declaration : declarations) finder.TraverseDecl(declaration);
  return std::move(finder.sites);
}

std::map<Site, Verdict> defaultVerdicts(llvm::ArrayRef<WrittenSite> sites, const llvm::Module& module,
                                        const llvm::StringMap<std::string>& userFiles) {
  TrapFinder traps;
  std::vector<const llvm::Function*> running, trapping;
  for (const llvm::Function& function : module)
    if (isKernel(function)) (traps.alwaysTraps(function) ? trapping : running).push_back(&function);
  const SourceLines run = linesReachedBy(running, userFiles), neverRun = linesReachedBy(trapping, userFiles);
  std::map<Site, Verdict> verdicts;
  for (const WrittenSite& written : sites) {
    const auto isIn = [&](const SourceLines& lines) {
      return llvm::any_of(written.functions, [&](const Location& at) { return lines.contains({at.file, at.line}); });
    };
    if (isIn(run))
      verdicts[written.site] = {.state = State::Discarded};
    else if (isIn(neverRun))
      verdicts[written.site] = {State::NeverRun, kAlwaysTraps.str()};
    else if (written.site.kind != SiteKind::SharedBuffer)  // A buffer is a site only once a kernel has it.
      verdicts.try_emplace(written.site, Verdict{State::Unseen, written.reason});
  }
  return verdicts;
}

}  // namespace warpsafe
