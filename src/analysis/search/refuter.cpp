#include "analysis/search/refuter.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include <numeric>
#include <set>

#include "analysis/search/lost_inputs.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using Style = InputData::Style;

constexpr uint64_t kBudget = 6'000'000;
constexpr unsigned kMaxSuspects = 8;

/// All that a library does for one call of the user's stands at one place.
bool isAtOnePlace(const llvm::Instruction& a, const llvm::Instruction& b) {
  return &a == &b || (a.getDebugLoc() && a.getDebugLoc() == b.getDebugLoc());
}

/// The start of the array that an access indexes, such as `pool + n` in `(pool + n)[i]`.
std::optional<Term> partOf(KernelModel& model, const llvm::Instruction& access) {
  for (const MemoryOp& op : memoryOpsOf(access)) {
    if (!model.objects.mayPointTo(op.pointer, Objects::Space::Shared)) continue;
    // The last subscript picks the element, even if it is a constant.
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(op.pointer->stripPointerCasts());
    for (const llvm::Value* base = element ? element->getPointerOperand() : op.pointer; base;) {
      if (const auto* constant = llvm::dyn_cast<llvm::Constant>(base)) return model.semantics.constant(constant);
      if (const std::optional<Term> fromHost = model.hostValue(base)) return fromHost;
      base = llvm::isa<llvm::GetElementPtrInst, llvm::CastInst>(base) ? llvm::cast<llvm::User>(base)->getOperand(0)
                                                                      : nullptr;
    }
  }
  return std::nullopt;
}

/// Whether the load only keeps some bits of a slot for a store that sets the others, as a bit-field's store does.
bool keepsOtherBits(const KernelModel& model, const llvm::Instruction& load) {
  using namespace llvm::PatternMatch;
  if (!load.hasOneUse() || !match(load.user_back(), m_c_And(m_Specific(&load), m_Constant()))) return false;
  const llvm::Value* merged = load.user_back();
  if (merged->hasOneUse() && match(merged->user_back(), m_Or(m_Value(), m_Value()))) merged = merged->user_back();
  return llvm::all_of(merged->users(), [&](const llvm::User* user) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    return store && model.objects.onlyPointsTo(store->getPointerOperand(), Objects::Space::Shared);
  });
}

ValueSet shapeInputs(const KernelModel& model) {
  return dependenciesOf({model.instance.block(0), model.instance.block(1), model.instance.block(2)});
}

}  // namespace

void Refuter::follow(const Lead& lead) {
  const size_t known = refutations_.size();
  attempt(trials_.fromLead(lead, Style::Small));
  // The values that the solver chose for loads can also stand in the way, as where one load runs many times.
  Lead sizesOnly;
  sizesOnly.model = lead.model;
  for (const Style style : {Style::Telling, Style::Flags})
    if (refutations_.size() == known) attempt(trials_.fromLead(sizesOnly, style));
}

void Refuter::explore(std::optional<Shape> shape, llvm::function_ref<bool()> isDone) {
  const std::array<Trials::Wish, 7> wishes{{
      {256, std::nullopt, false, Style::Small},
      {256, shape, true, Style::Telling},
      {100, std::nullopt, true, Style::Flags},
      {1000, shape, true, Style::Small},
      {32, std::nullopt, false, Style::Telling},
      {4, std::nullopt, true, Style::Telling},
      {2048, std::nullopt, false, Style::Zeros},
  }};
  for (const Trials::Wish& wish : wishes)
    if (!isDone() && spent_ < kBudget) attempt(trials_.fromWish(wish));
  // Those give an open block the same size as the data, so that its end never falls inside a block.
  if (shapes_.empty() && !isDone()) attempt(trials_.fromWish({100, Shape{256, 1, 1}}));
  for (const Shape& likely : shapes_.empty() && anyStrayed_ ? likelyShapes() : std::vector<Shape>())
    if (!isDone() && spent_ < kBudget) attempt(trials_.fromWish({256, likely}));
}

bool Refuter::hasRefuted(Subject subject) const {
  return llvm::any_of(refutations_, [&](const Refutation& each) { return each.hazard.subject == subject; });
}

bool Refuter::isExhausted(Subject subject) const {
  if (llvm::isa<llvm::Instruction>(subject)) return hasRefuted(subject);
  const auto races = [&](const Refutation& each) { return each.hazard.subject == subject && each.hazard.isRace(); };
  const auto isReached = [&](const llvm::Instruction* access) { return reached_.contains(access); };
  return llvm::any_of(refutations_, races) &&
         llvm::all_of(model_.accessesTo(model_.objects.targets(subject)[0]), isReached);
}

/// A call has one fault, but a buffer may have one at each pair of its accesses.
bool Refuter::isNew(const Hazard& hazard) const {
  return llvm::none_of(refutations_, [&](const Refutation& known) {
    const Hazard& old = known.hazard;
    return old.subject == hazard.subject &&
           (!hazard.concernsBuffer() ||
            (old.fault == hazard.fault && old.at == hazard.at && old.other == hazard.other));
  });
}

void Refuter::attempt(const std::optional<Scenario>& scenario) {
  if (!scenario || spent_ >= kBudget) return;
  const Outcome outcome = simulator_.run(*scenario);
  spent_ += outcome.work;
  if (outcome.invalid) return;
  // A shape that overruns the kernel's rows or buffers is not one that it was written for, unless every shape does.
  const bool isUnfit = outcome.strays && !model_.instance.constantBlock();
  anyStrayed_ |= isUnfit;
  if (!isUnfit) {
    doubts_.insert_range(outcome.doubts);
    reached_.insert_range(llvm::make_first_range(outcome.reached));
  }
  std::vector<Refutation> found;
  for (const Hazard& hazard : outcome.hazards)
    if (hazard.at && !hazard.isNote() && hazard.concernsBuffer() != simulator_.focus().buffers.empty() &&
        (!isUnfit || hazard.fault == Fault::Overrun) && isNew(hazard) && counts(hazard, outcome))
      found.push_back({hazard, *scenario, outcome.strays});
  llvm::append_range(refutations_, found);
}

/// Whether an address in shared memory comes from data that differs between threads.
bool Refuter::hasLoadedIndex(const llvm::Instruction& access) const {
  return llvm::any_of(memoryOpsOf(access), [&](const MemoryOp& op) {
    if (!model_.objects.mayPointTo(op.pointer, Objects::Space::Shared)) return false;
    // A search's result comes from the data that it compares, too.
    ValueSet parts = dependenciesOf(op.pointer);
    for (size_t index = 0; index < parts.size(); ++index)
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(parts[index]))
        for (const llvm::BasicBlock* branch : uniformity_.splitsMergedAt(phi->getParent()))
          if (!parts.contains(conditionOf(branch))) parts.set_union(dependenciesOf(conditionOf(branch)));
    return llvm::any_of(parts, [&](const llvm::Value* part) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(part);
      const auto reads = instruction ? memoryOpsOf(*instruction) : llvm::SmallVector<MemoryOp, 2>();
      return !reads.empty() && !uniformity_.isUniform(part) &&
             !model_.objects.onlyPointsTo(reads[0].pointer, Objects::Space::Local);
    });
  });
}

bool Refuter::counts(const Hazard& hazard, const Outcome& outcome) {
  if (hazard.isRace()) {
    const int loaded = hasLoadedIndex(*hazard.at) + hasLoadedIndex(*hazard.other);
    // An index from data is taken to stay in its own part of a buffer that is carved up.
    if (loaded == 0 || (loaded == 1 && partOf(model_, *hazard.at) == partOf(model_, *hazard.other))) return true;
    doubts_[hazard.subject] =
        "a race needs an index that comes from data to collide with another; `warpsafe run` checks real inputs";
    return false;
  }
  if (!hazard.concernsBuffer()) return true;
  if (hazard.fault == Fault::Unwritten && keepsOtherBits(model_, *hazard.at)) {
    doubts_[hazard.subject] = "a slot is written a few bits at a time, and only whole bytes are followed";
    return false;
  }
  if (hazard.fault == Fault::Overrun) {
    const Bounds::Duty duty = bounds_.dutyOf(*hazard.at);
    if (duty == Bounds::Duty::Doubtful)
      doubts_[hazard.subject] =
          "an index stays inside it only if sizes or counts fit in a way that could not be followed";
    return duty == Bounds::Duty::Demanded;
  }
  // A read that races with its write is a race.
  const auto racesToo = [&](const Hazard& other) {
    return other.isRace() && (isAtOnePlace(*other.at, *hazard.at) || isAtOnePlace(*other.other, *hazard.at));
  };
  if (outcome.doubts.contains(hazard.subject) || !outcome.abandoned.empty() || llvm::any_of(outcome.hazards, racesToo))
    return false;
  const unsigned buffer = model_.objects.targets(hazard.subject)[0];
  const bool isScattered = hasLoadedIndex(*hazard.at) ||
                           llvm::any_of(llvm::make_first_range(outcome.reached), [&](const llvm::Instruction* access) {
                             const auto ops = memoryOpsOf(*access);
                             return !ops.empty() && ops.back().writes && !ops.back().reads &&
                                    llvm::is_contained(model_.objects.targets(ops.back().pointer), buffer) &&
                                    hasLoadedIndex(*access);
                           });
  if (isScattered)
    doubts_[hazard.subject] = "which slots are written or read depends on data; `warpsafe run` checks real inputs";
  return !isScattered;
}

Refuter::Retry Refuter::retry(const Hazard& hazard, const std::optional<Scenario>& scenario) {
  if (!scenario) return Retry::Unclear;
  const Outcome outcome = simulator_.run(*scenario);
  retried_ += outcome.work;
  const bool recurs = llvm::any_of(outcome.hazards, [&](const Hazard& other) {
    return other.subject == hazard.subject && !other.isNote() && other.isRace() == hazard.isRace() &&
           (other.fault == Fault::Overrun) == (hazard.fault == Fault::Overrun);
  });
  if (recurs) return Retry::Recurs;
  const bool isReached =
      outcome.reached.contains(hazard.at) && (!hazard.isRace() || outcome.reached.contains(hazard.other));
  return isReached && !outcome.invalid ? Retry::Escapes : Retry::Unclear;
}

std::vector<Shape> Refuter::likelyShapes() const {
  constexpr size_t kMaxShapes = 6;
  if (shapes_.empty())
    return {{32, 1, 1}, {256, 1, 1}, {8, 8, 1}, {16, 16, 1}, {32, 8, 1}, {32, 32, 1}, {16, 1, 1}, {4, 4, 1}};
  std::vector<Shape> likely;
  llvm::copy_if(shapes_, std::back_inserter(likely), [&](const Shape& shape) {
    return shapes_.size() <= kMaxShapes || std::has_single_bit(threadsIn(shape));
  });
  return likely;
}

Precondition Refuter::preconditionOf(const Refutation& refutation) {
  const Hazard& hazard = refutation.hazard;
  if (trials_.sizes().empty()) return {};
  const Scenario::Trial& original = *refutation.scenario.trial;
  // Where data parts the threads, it would do so whatever a limit or a size were.
  const auto* branch = llvm::dyn_cast_or_null<llvm::BranchInst>(hazard.other);
  const bool isUpToData = branch && llvm::any_of(dependenciesOf(branch->getCondition()), [&](const llvm::Value* part) {
                            const auto* load = llvm::dyn_cast<llvm::LoadInst>(part);
                            return load && !uniformity_.isUniform(load) &&
                                   model_.objects.mayPointTo(load->getPointerOperand(), Objects::Space::Global);
                          });
  if (isUpToData && hazard.fault != Fault::AbsentSource && hazard.fault != Fault::UnmaskedSource &&
      !hazard.concernsBuffer() && model_.instance.blockSize != BlockSize::Lost)
    return {};

  std::vector<Trials::Wish> wishes{{4096, refutation.scenario.shape}, {kWarpSize, refutation.scenario.shape}};
  if (hazard.fault != Fault::Overrun || !bounds_.isAlwaysOutside(*hazard.at))
    for (const Shape& shape : likelyShapes()) wishes.push_back({threadsIn(shape), shape});
  std::set<Shape> unconfirmed;
  for (const Trials::Wish& wish : wishes) unconfirmed.insert(*wish.shape);
  unconfirmed.erase(refutation.scenario.shape);
  const size_t otherShapes = unconfirmed.size();
  for (const Trials::Wish& wish : wishes) {
    std::optional<Scenario> other = trials_.fromWish(wish);
    if (!other) continue;
    other->trial->data = original.data;
    // Flags and the block stay as they were, since it is the sizes that are in question.
    Model kept;
    for (const llvm::Argument& input : model_.instance.body->args())
      if (const Term symbol = *model_.hostValue(&input); !llvm::is_contained(trials_.sizes(), &input))
        kept[symbol.node] = evaluate(model_.terms, symbol, original.inputs);
    if (model_.gridSize(0).isConstant())
      for (const Term index : model_.blockIndex) kept[index.node] = evaluate(model_.terms, index, original.inputs);
    if (std::optional<Scenario> closer = trials_.vary(*other, kept)) other = std::move(closer);
    const Retry result = retry(hazard, other);
    if (result == Retry::Escapes) return nameCulprit(refutation, *other);
    if (result == Retry::Recurs) unconfirmed.erase(other->shape);
  }
  const Shape& shape = refutation.scenario.shape;
  std::vector<uint64_t> values;
  // An index that leaves its row is most likely one whose size was meant to be small.
  if (refutation.strays && hazard.fault != Fault::Overrun) values = {4, 2};
  // Which slots get written often rests on one size's tie to the block, or on its being large.
  if (const unsigned exponent = llvm::Log2_32(threadsIn(shape)); hazard.fault == Fault::Unwritten)
    values.insert(values.end(), {shape[0], shape[1], exponent, exponent + 1, exponent + 2, 1U << 20});
  if (const std::optional<Scenario> tied = fitOneSize(refutation, values)) return nameCulprit(refutation, *tied);
  // The shape that fills the buffer may well be one under which the fault was not seen again.
  const bool mayBeUnfilled = hazard.fault == Fault::Unwritten && (shapes_.empty() || !unconfirmed.empty());
  const bool isSeenUnderOneShape = otherShapes != 0 && unconfirmed.size() == otherShapes;
  return mayBeUnfilled || (shapes_.empty() && isSeenUnderOneShape) ? needsItsShape(refutation) : Precondition();
}

Precondition Refuter::needsItsShape(const Refutation& refutation) const {
  const Shape& shape = refutation.scenario.shape;
  std::string sizes = std::to_string(shape[0]);
  for (unsigned axis = 1; axis < 3; ++axis)
    if (shape[axis] > 1 || shape[2] > 1) sizes += " by " + std::to_string(shape[axis]);
  const ValueSet lost = lostInputs(model_, refutation.scenario.trial->inputs);
  return {"when the block has " + sizes + (sizes == "1" ? " thread" : " threads"),
          llvm::any_of(shapeInputs(model_), [&](const llvm::Value* input) { return lost.contains(input); })};
}

/// The faulty scenario with one size changed to one of `values`, if that is harmless.
std::optional<Scenario> Refuter::fitOneSize(const Refutation& refutation, llvm::ArrayRef<uint64_t> values) {
  const Scenario& faulty = refutation.scenario;
  const uint64_t limit = retried_ + kBudget;
  for (const uint64_t value : values) {
    for (const llvm::Argument* size : llvm::ArrayRef(trials_.sizes()).take_front(kMaxSuspects)) {
      if (value < 2 || retried_ > limit) break;
      std::optional<Scenario> other = trials_.vary(faulty, {{model_.hostValue(size)->node, value}});
      if (other && other->shape == faulty.shape && escapes(refutation.hazard, other)) return other;
    }
  }
  return std::nullopt;
}

Precondition Refuter::nameCulprit(const Refutation& refutation, const Scenario& harmless) {
  const Scenario& faulty = refutation.scenario;
  const ValueSet lost = lostInputs(model_, faulty.trial->inputs);
  const auto isLost = [&](const llvm::Value* value) { return lost.contains(value); };
  const bool anyLost = llvm::any_of(trials_.sizes(), isLost);
  if (harmless.shape != faulty.shape) return needsItsShape(refutation);
  for (const llvm::Argument* size : llvm::ArrayRef(trials_.sizes()).take_front(kMaxSuspects)) {
    const Term symbol = *model_.hostValue(size);
    const uint64_t value = evaluate(model_.terms, symbol, faulty.trial->inputs);
    const auto escapesWith = [&](uint64_t other) {
      Model changes{{symbol.node, other}};
      for (unsigned axis = 0; axis < 3; ++axis)  // The last block stays the last.
        if (evaluate(model_.terms, model_.terms.equal(model_.blockIndex[axis].plus(1), model_.gridSize(axis)),
                     faulty.trial->inputs))
          changes[model_.blockIndex[axis].node] = UINT32_MAX;
      changes.erase(0);
      return other != value && escapes(refutation.hazard, trials_.vary(faulty, changes));
    };
    uint64_t fitting = evaluate(model_.terms, symbol, harmless.trial->inputs);
    if (shapeInputs(model_).contains(size) || !escapesWith(fitting)) continue;
    if (refutation.strays && fitting < value) {
      for (uint64_t excessive = value; excessive - fitting > 1;) {
        const uint64_t middle = std::midpoint(fitting, excessive);
        (escapesWith(middle) ? fitting : excessive) = middle;
      }
      return {"when `" + size->getName().str() + "` > " + std::to_string(fitting), isLost(size)};
    }
    for (const uint64_t unit : {kWarpSize, threadsIn(faulty.shape)})
      if (escapesWith(llvm::alignTo(value, unit)) && !escapesWith(value + unit) &&
          escapesWith(llvm::alignTo(value, unit) + unit))
        return {"when `" + size->getName().str() + "` is not a multiple of " + std::to_string(unit), isLost(size)};
    return {"for some values of `" + size->getName().str() + "`, such as " +
                std::to_string(Term::of(symbol.width, value).signedOffset()),
            isLost(size)};
  }
  return {"for some of the sizes that the source leaves open", anyLost};
}

}  // namespace warpsafe
