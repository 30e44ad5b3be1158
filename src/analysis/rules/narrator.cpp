#include "analysis/rules/narrator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalVariable.h>

#include "analysis/model/dependence.h"
#include "kernel/memory_op.h"
#include "kernel/variable_names.h"

namespace warpsafe {
namespace {

std::string show(const llvm::Type& type, Term value) {
  if (value.width == 1) return value.isTrue() ? "true" : "false";
  if (!type.isFloatingPointTy()) return std::to_string(value.signedOffset());
  llvm::SmallString<16> text;
  llvm::APFloat(type.getFltSemantics(), llvm::APInt(value.width, value.offset)).toString(text, /*FormatPrecision=*/5);
  return text.str().str();
}

void addOnce(Finding& finding, Label label) {
  const auto isSame = [&](const Label& known) { return known.at == label.at; };
  if (!label.at.file.empty() && !isSame(finding.primary) && llvm::none_of(finding.related, isSame))
    finding.related.push_back(std::move(label));
}

}  // namespace

Finding Narrator::begin(Rule rule, const llvm::Instruction& at, std::string label) const {
  Finding finding{.rule = rule, .primary = {locate(at), std::move(label)}, .cause = locate(at)};
  point(finding, at, "");
  return finding;
}

void Narrator::point(Finding& finding, const llvm::Instruction& at, std::string label, Role role) const {
  for (Location& place : sources_.chain(at))
    addOnce(finding, {std::move(place), std::exchange(label, "called from here"), std::exchange(role, Role::Caller)});
}

const llvm::Instruction* Narrator::originOfVariation(const llvm::Value* condition) const {
  const auto passesItOn = [&](const llvm::Instruction& each) {
    return !uniformity_.isUniform(&each) && (isPure(each) || llvm::isa<llvm::PHINode>(each));
  };
  for (const llvm::Value* part : dependenciesOf(condition, passesItOn))
    if (const auto* origin = llvm::dyn_cast<llvm::Instruction>(part);
        origin && !uniformity_.isUniform(origin) && !passesItOn(*origin))
      return origin;
  return nullptr;
}

void Narrator::pointAtParting(Finding& finding, const Hazard& hazard, llvm::StringRef who) const {
  if (!hazard.other) return;
  const llvm::Value* condition = conditionOf(hazard.other->getParent());
  const bool leavesLoop = model_.flow.steersLoop(hazard.other->getParent());
  finding.cause = locate(*hazard.other);
  point(finding, *hazard.other,
        who.str() + (leavesLoop ? " leave the loop here in different iterations" : " go different ways here"));
  if (const llvm::Instruction* origin = originOfVariation(condition); origin && sources_.locate(*origin))
    addOnce(finding, {locate(*origin), threadIndexAxis(*origin) ? "the condition becomes per-thread here"
                                                                : "the condition depends on this per-thread value"});
}

void Narrator::describeLaunch(Finding& finding, const Refutation& refutation) const {
  const auto valueOf = [&](Term term) {
    return Term::of(term.width, evaluate(model_.terms, term, refutation.scenario.trial->inputs));
  };
  const llvm::Value* bytes = model_.instance.sharedBytes();
  const uint64_t dynamic = bytes ? valueOf(*model_.hostValue(bytes)).offset : 0;
  std::string line = "in " + block(refutation.scenario) + " of the launch <<<" +
                     spellShape(gridOf(refutation.scenario)) + ", " + spellShape(refutation.scenario.shape) +
                     (dynamic == 0 ? "" : ", " + std::to_string(dynamic)) + ">>>";

  // The program's own constants may be left out, but no value that the witness chose.
  constexpr size_t kMaxConstants = 10;
  std::vector<std::string> arguments;
  const auto* call = llvm::cast<llvm::CallBase>(launch_.setup->getEntryBlock().getTerminator()->getPrevNode());
  for (const auto [parameter, argument] : llvm::zip(launch_.kernel->args(), call->args()))
    if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(argument) && parameter.hasName() &&
        parameter.getType()->getScalarSizeInBits() <= 64 && arguments.size() < kMaxConstants)
      arguments.push_back("`" + parameter.getName().str() + "` = " +
                          show(*parameter.getType(), model_.semantics.constant(llvm::cast<llvm::Constant>(argument))));
  for (const llvm::Argument& input : model_.instance.body->args()) {
    const bool isShown = input.getName().starts_with("gridDim.") || input.getName().starts_with("blockDim.");
    if (input.hasName() && !input.use_empty() && !input.getType()->isPointerTy() && !isShown)
      arguments.push_back("`" + input.getName().str() +
                          "` = " + show(*input.getType(), valueOf(*model_.hostValue(&input))));
  }
  if (!arguments.empty()) line += ", with " + llvm::join(arguments, ", ");
  finding.witness.push_back(std::move(line));
  addOnce(finding, {launch_.at, "launched here", Role::Launch});
}

Shape Narrator::gridOf(const Scenario& scenario) const {
  Shape grid{};
  for (unsigned axis = 0; axis < 3; ++axis)
    grid[axis] = evaluate(model_.terms, model_.gridSize(axis), scenario.trial->inputs);
  return grid;
}

std::string Narrator::block(const Scenario& scenario) const {
  Shape index{};
  for (unsigned axis = 0; axis < 3; ++axis)
    index[axis] = evaluate(model_.terms, model_.blockIndex[axis], scenario.trial->inputs);
  return "block " + spellIndex(index, gridOf(scenario));
}

std::string Narrator::verbOf(const llvm::Instruction& access) const {
  for (const auto ops = memoryOpsOf(access); const MemoryOp& op : llvm::reverse(ops))
    if (model_.objects.mayPointTo(op.pointer, Objects::Space::Shared))
      return op.async                 ? "asynchronously writes"
             : op.atomic && op.writes ? "atomically updates"
             : op.writes              ? "writes"
                                      : "reads";
  return "touches";
}

std::string Narrator::thread(const Refutation& refutation, unsigned rank) {
  return "thread " + spellRank(rank, refutation.scenario.shape);
}

std::string Narrator::variables(const Hazard& hazard, bool ofPartner) {
  std::vector<std::string> parts;
  for (const Hazard::Sample& sample : hazard.samples)
    if (sample.mine.isConstant() && sample.theirs.isConstant() &&
        (sample.variable->getType()->isIntegerTy() || sample.variable->getType()->isFloatingPointTy()))
      parts.push_back("`" + variableName(*sample.variable).str() +
                      "` = " + show(*sample.variable->getType(), ofPartner ? sample.theirs : sample.mine));
  return parts.empty() ? "" : ", with " + llvm::join(parts, ", ");
}

std::string Narrator::bufferName(Subject buffer) const { return code_.sharedVariables.lookup(buffer->getName()).name; }

std::string Narrator::element(const Hazard& hazard) const {
  const auto& variable = llvm::cast<llvm::GlobalVariable>(*hazard.subject);
  std::string text = bufferName(hazard.subject);
  auto rest = static_cast<int64_t>(hazard.detail);
  llvm::Type* type = variable.getValueType();
  for (; type->isArrayTy(); type = type->getArrayElementType()) {
    const int64_t size = std::max<int64_t>(variable.getDataLayout().getTypeAllocSize(type->getArrayElementType()), 1);
    text += "[" + std::to_string(rest / size) + "]";
    rest %= size;
  }
  return type->isStructTy() || rest != 0 ? "byte " + std::to_string(rest) + " of `" + text + "`" : "`" + text + "`";
}

std::string kernelName(const llvm::Function& kernel) {
  return kernel.getSubprogram() ? kernel.getSubprogram()->getName().split('<').first.str() : "";
}

}  // namespace warpsafe
