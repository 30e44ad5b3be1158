#include "frontend/launch/launches.h"

#include <clang/CodeGen/ModuleBuilder.h>

#include "frontend/compile.h"
#include "frontend/launch/evaluator.h"
#include "frontend/user_sources.h"
#include "kernel/launch_limits.h"

namespace warpsafe {
namespace {

using namespace launch;

constexpr size_t kMaxNameLength = 60;

Sightings evaluateRoots(clang::ASTContext& ast, HostIndex& index, DeviceSizes& sizes, Terms& terms) {
  Sightings sightings;
  const auto evaluator = [&] { return Evaluator(ast, index, sizes, terms, sightings); };
  sightings.escaped.insert_range(index.namedForHostOnly());
  for (Variable global : llvm::to_vector(index.initialized)) {
    const Outline& initializer = index.outline(global->getAnyInitializer());
    if (!index.leadsToLaunch(initializer)) continue;
    // A constant table is followed from the code that names it.
    if (constantValue(global) && index.linkage.usersOf(global) == Outsiders::None) {
      sightings.taken.insert_range(initializer.functions);
    } else {
      evaluator().run(global);
    }
  }
  for (const auto& [root, arguments] : index.roots()) evaluator().run(root, arguments);

  llvm::DenseSet<Function> done;
  for (bool grew = true; grew;) {
    grew = false;
    for (Function function : sightings.taken) {
      if (!isKernel(function) && !sightings.entered.contains(function)) sightings.escaped.insert(function);
    }
    for (size_t next = 0; next < sightings.escaped.size(); ++next) {
      Function function = sightings.escaped[next];
      if (isKernel(function) || !index.leadsToLaunch(function) || !done.insert(function).second) continue;
      evaluator().run(function, Origin::Lost);
      grew = true;
    }
  }
  return sightings;
}

/// The block is lost in any case: an open one would be given shapes that the kernel was never meant for.
Record unknownLaunch(Terms& terms, llvm::ArrayRef<Slot> slots, clang::SourceLocation at, Origin arguments) {
  Record record = {at};
  for (const char* name : {"gridDim.x", "gridDim.y", "gridDim.z", "blockDim.x", "blockDim.y", "blockDim.z"}) {
    record.values.push_back(terms.input(terms.integer(32), Origin::Lost, {.text = name}));
  }
  record.values.push_back(terms.input(terms.integer(64), Origin::Lost, {.text = "sharedBytes"}));
  for (const Slot& slot : slots) {
    record.values.push_back(terms.input(slot.type, slot.variable ? Origin::Lost : arguments, {.text = slot.name}));
  }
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

/// The kernels that other files may launch, and who does.
llvm::MapVector<Function, Outsiders> sharedKernels(const Compiled& code, const HostIndex& index) {
  llvm::MapVector<Function, Outsiders> kernels;
  for (const llvm::Function& function : *code.generator.GetModule()) {
    if (!warpsafe::isKernel(function)) continue;
    const auto* kernel =
        dyn_cast_or_null<clang::FunctionDecl>(code.generator.GetDeclForMangledName(function.getName()));
    if (!kernel || !kernel->getDefinition() || index.isLibrary(kernel->getDefinition())) continue;
    const Outsiders users = index.linkage.usersOf(kernel->getDefinition());
    if (users != Outsiders::None) kernels[kernel->getCanonicalDecl()] = users;
  }
  return kernels;
}

}  // namespace

std::vector<Launch> gatherLaunches(const Compiled& code, const Surroundings& surroundings) {
  clang::ASTContext& ast = code.ast;
  llvm::Module& module = *code.generator.GetModule();
  HostIndex index(ast, code.declarations, surroundings);
  Terms terms(module);
  const HostTypes types(ast, terms);
  DeviceSizes sizes(code.generator, index, types);
  Sightings sightings = index.kernels.empty() ? Sightings() : evaluateRoots(ast, index, sizes, terms);
  sizes.mark();
  const auto print = [&](const clang::Expr* expr) { return spell(expr, ast); };

  std::vector<Launch> launches;
  const auto shared = sharedKernels(code, index);
  for (const auto& [kernel, users] : shared) {
    if (users == Outsiders::Known) index.kernels.try_emplace(kernel, kernel->getDefinition()->getLocation());
    if (users == Outsiders::Unseen) sightings.escaped.insert(kernel);
  }
  for (const auto& [kernel, firstNamed] : index.kernels) {
    llvm::Function* compiled = sizes.compiled(kernel);
    if (!compiled) continue;
    std::vector<Slot> slots = types.slotsOf(kernel);
    std::vector<Record> records = condense(terms, std::move(sightings.launches[kernel]));
    bool isLost = sightings.escaped.contains(kernel) ||
                  (sightings.taken.contains(kernel) && !sightings.entered.contains(kernel) && records.empty());
    if (!fitsSignature(slots, kernel, *compiled)) {
      slots = slotsOfSignature(*compiled);
      records.clear();
      isLost = true;
    }
    if (!isLost && !index.isLibrary(kernel) && !index.addressTaken.contains(kernel) && !shared.contains(kernel))
      compiled->addFnAttr(kOnlyLaunchedAttribute);
    llvm::append_range(slots, sizes.readBy(kernel));
    for (size_t next = 0, count = isLost ? 0 : records.size(); next < count; ++next) {
      if (std::optional<Record> twin = withChosenBlockLost(terms, records[next])) records.push_back(std::move(*twin));
    }
    if (shared.lookup(kernel) == Outsiders::Known)
      records.push_back(unknownLaunch(terms, slots, firstNamed, Origin::Open));
    if (isLost || records.empty()) {
      records.push_back(unknownLaunch(terms, slots, firstNamed, Origin::Lost));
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
