#include "frontend/launch/launches.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>

#include "frontend/compile.h"
#include "frontend/launch/evaluator.h"
#include "frontend/user_sources.h"

namespace warpsafe {
namespace {

using namespace launch;

constexpr size_t kMaxNameLength = 60;

Sightings evaluateRoots(clang::ASTContext& ast, HostIndex& index, Terms& terms) {
  Sightings sightings;
  sightings.taken = index.tabled;
  for (const auto& [root, arguments] : index.roots()) Evaluator(ast, index, terms, sightings).run(root, arguments);

  llvm::DenseSet<Function> done;
  for (bool grew = true; grew;) {
    grew = false;
    for (Function function : sightings.taken) {
      if (!isKernel(function) && !sightings.entered.contains(function)) sightings.escaped.insert(function);
    }
    for (size_t next = 0; next < sightings.escaped.size(); ++next) {
      Function function = sightings.escaped[next];
      if (isKernel(function) || !index.leadsToLaunch(function) || !done.insert(function).second) continue;
      Evaluator(ast, index, terms, sightings).run(function, Origin::Lost);
      grew = true;
    }
  }
  return sightings;
}

Record lostLaunch(Terms& terms, llvm::ArrayRef<Slot> slots, clang::SourceLocation at) {
  Record record = {at};
  for (const char* name : {"gridDim.x", "gridDim.y", "gridDim.z", "blockDim.x", "blockDim.y", "blockDim.z"}) {
    record.values.push_back(terms.input(terms.integer(32), Origin::Lost, {.text = name}));
  }
  record.values.push_back(terms.input(terms.integer(64), Origin::Lost, {.text = "sharedBytes"}));
  for (const Slot& slot : slots) record.values.push_back(terms.input(slot.type, Origin::Lost, {.text = slot.name}));
  return record;
}

/// The slots as the IR has them, for a kernel that takes something of which the host's layout says too little.
std::vector<Slot> slotsOfSignature(const llvm::Function& kernel) {
  std::vector<Slot> slots;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    slots.push_back({parameter.getArgNo(), 0, type, parameter.getName().str()});
  }
  return slots;
}

bool fitsSignature(llvm::ArrayRef<Slot> slots, Function kernel, const llvm::Function& compiled) {
  return kernel->getNumParams() == compiled.arg_size() && llvm::all_of(slots, [&](const Slot& slot) {
           const llvm::Argument* parameter = compiled.getArg(slot.parameter);
           return parameter->hasByValAttr() || parameter->getType() == slot.type;
         });
}

std::string spell(const clang::Expr* expr, const clang::ASTContext& ast) {
  // Macros put parentheses round each name.
  struct BareNames : clang::PrinterHelper {
    bool handledStmt(clang::Stmt* stmt, llvm::raw_ostream& stream) override {
      const auto* parenthesized = dyn_cast<clang::ParenExpr>(stmt);
      const auto* name = parenthesized ? dyn_cast<clang::DeclRefExpr>(parenthesized->IgnoreParenImpCasts()) : nullptr;
      if (name) stream << name->getNameInfo();
      return name;
    }
  } helper;
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  std::string text;
  llvm::raw_string_ostream stream(text);
  expr->IgnoreParens()->printPretty(stream, &helper, policy);
  return text.size() > kMaxNameLength || llvm::StringRef(text).contains('\n') ? "value" : text;
}

}  // namespace

std::vector<Launch> gatherLaunches(const Compiled& code) {
  clang::ASTContext& ast = code.ast;
  llvm::Module& module = *code.generator.GetModule();
  HostIndex index(ast, code.declarations);
  if (index.kernels.empty()) return {};
  Terms terms(module);
  Sightings sightings = evaluateRoots(ast, index, terms);
  const auto print = [&](const clang::Expr* expr) { return spell(expr, ast); };

  std::vector<Launch> launches;
  for (const auto& [kernel, firstNamed] : index.kernels) {
    if (!kernel->getDefinition()) continue;
    llvm::Function* compiled = module.getFunction(
        code.generator.GetMangledName({kernel->getDefinition(), clang::KernelReferenceKind::Kernel}));
    if (!compiled || compiled->isDeclaration()) continue;
    std::vector<Slot> slots = HostTypes(ast, terms).slotsOf(kernel);
    std::vector<Record> records = condense(terms, std::move(sightings.launches[kernel]));
    bool isLost = sightings.escaped.contains(kernel) ||
                  (sightings.taken.contains(kernel) && !sightings.entered.contains(kernel) && records.empty());
    if (!fitsSignature(slots, kernel, *compiled)) {
      slots = slotsOfSignature(*compiled);
      records.clear();
      isLost = true;
    }
    if (isLost || records.empty()) {
      records.push_back(lostLaunch(terms, slots, firstNamed));
      if (!isLost) records.back().facts = {terms.boolean(false)};
    }
    for (const Record& record : records) {
      launches.push_back(
          {compiled, emitSetup(terms, record, slots, *compiled, print), code.userSources.locate(record.at)});
    }
  }
  return launches;
}

}  // namespace warpsafe
