#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

namespace {

constexpr int64_t kMaxCountedTrips = 8;
constexpr int64_t kMaxLaunchTrips = 16;
constexpr int64_t kMaxKnownTrips = 33;
/// Enough for a size to double from one thread to beyond the largest block.
constexpr int64_t kMaxUncertainTrips = 12;
constexpr size_t kMaxUnrollSteps = 3000;
constexpr unsigned kMaxPasses = 6;

const Decl* variableIn(const Expr* expr) {
  const auto* reference = dyn_cast<DeclRefExpr>(expr->IgnoreParenImpCasts());
  return reference ? reference->getDecl() : nullptr;
}

}  // namespace

void Evaluator::executeLoop(const Loop& loop) {
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  const llvm::SaveAndRestore breakTarget(frame_->breakTarget, loop.stmt);
  const llvm::SaveAndRestore continueTarget(frame_->continueTarget, loop.body);
  if (isa<DoStmt>(loop.stmt)) iterate(loop);

  const bool runsOnce = isa<DoStmt>(loop.stmt) && fold(loop.condition) == terms_.boolean(false);
  if (flow_.here && !runsOnce) {
    const bool launches = index_.leadsToLaunch(index_.outline(loop.stmt));
    const std::optional<Counter> counter = findCounter(loop);
    const bool isShort = counter ? counter->trips && *counter->trips <= (launches ? kMaxLaunchTrips : kMaxCountedTrips)
                                 : launches || !loop.element;
    if (!isShort || !unroll(loop, launches)) summarize(loop, findCounter(loop), launches);
  }
  land(loop.stmt, since);
  resume(entry, since);
}

std::optional<Evaluator::Counter> Evaluator::findCounter(const Loop& loop) {
  const auto* bound = loop.condition ? dyn_cast<BinaryOperator>(loop.condition->IgnoreParenImpCasts()) : nullptr;
  if (!loop.increment || loop.conditionVariable || !bound || !bound->isRelationalOp()) return std::nullopt;
  const Expr* counter = bound->getLHS()->IgnoreParenImpCasts();
  const Decl* variable = variableIn(counter);
  if (!variable || !counter->isGLValue() || !counter->getType()->isIntegerType()) return std::nullopt;

  int64_t step = 0;
  if (const auto* unary = dyn_cast<UnaryOperator>(loop.increment)) {
    if (unary->isIncrementDecrementOp() && variableIn(unary->getSubExpr()) == variable) {
      step = unary->isIncrementOp() ? 1 : -1;
    }
  } else if (const auto* update = dyn_cast<CompoundAssignOperator>(loop.increment)) {
    if (update->getOpcode() == BO_AddAssign && variableIn(update->getLHS()) == variable &&
        !update->getRHS()->HasSideEffects(ast_)) {
      step = constantOf(evaluate(update->getRHS())).value_or(0);
    }
  }
  const bool rises = bound->getOpcode() == BO_LT || bound->getOpcode() == BO_LE;
  if (step == 0 || rises != (step > 0)) return std::nullopt;
  // A counter that wraps round is no longer between its first value and its bound.
  const QualType type = counter->getType();
  const bool mayPassZero = !type->isSignedIntegerType() && !rises && (step != -1 || bound->getOpcode() == BO_GE);
  if (mayPassZero || ast_.isPromotableIntegerType(type)) return std::nullopt;

  Term address = evaluate(counter);
  Counter found = {address, load(address, counter), nullptr, step, type, {}, {counter}};
  const auto first = constantOf(found.first);
  // The bound is evaluated once more than the program does, which a const getter such as `size()` can bear.
  const auto* getter = dyn_cast<CXXMemberCallExpr>(bound->getRHS()->IgnoreParenCasts());
  const bool isPure = (getter && getter->getMethodDecl() && getter->getMethodDecl()->isConst()) ||
                      !bound->getRHS()->HasSideEffects(ast_);
  if (isPure && bound->getRHS()->getType()->isIntegerType()) found.last = evaluate(bound->getRHS());
  if (const auto last = first && found.last ? constantOf(found.last) : std::nullopt) {
    int64_t distance = 0;
    if (!llvm::SubOverflow(*last, *first, distance)) found.trips = distance / step;
  }
  return found;
}

Term Evaluator::test(const Loop& loop) {
  execute(loop.conditionVariable);
  return loop.condition ? condition(loop.condition) : terms_.boolean(true);
}

void Evaluator::iterate(const Loop& loop) {
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  execute(loop.element);
  execute(loop.body);
  if (land(loop.body, since)) resume(entry, since);
  execute(loop.increment);
}

/// Runs iterations one by one while that is cheap and exact. True if the loop has ended on every path.
bool Evaluator::unroll(const Loop& loop, bool launches) {
  const size_t lastStep = launches ? kThriftySteps : std::min(steps_ + kMaxUnrollSteps, kThriftySteps);
  const bool scales = !launches && index_.outline(loop.stmt).scales;
  const Path entry = flow_.here;
  // A test is followed by its iteration even when that is the last one unrolled, since it may have had effects.
  for (int64_t trips = 0; flow_.here && steps_ < lastStep; ++trips) {
    const int64_t limit =
        flow_.here != entry ? (scales ? kMaxUncertainTrips : 0) : (launches ? kMaxLaunchTrips + 1 : kMaxKnownTrips);
    if (trips > limit) return false;
    Term goesOn = test(loop);
    const Path inside = flow_.extend(flow_.here, goesOn);
    if (inside && inside != flow_.here && !scales && loop.condition && !loop.conditionVariable &&
        !loop.condition->HasSideEffects(ast_)) {
      return false;
    }
    flow_.here = inside;
    iterate(loop);
  }
  return !flow_.here;
}

/// Gives the counter any one of its values, and returns that.
Term Evaluator::enterIteration(const Counter& counter, Origin origin) {
  using llvm::CmpInst;
  llvm::Type* type = counter.first->getType();
  Term value = terms_.input(type, origin, counter.name);
  memory_.store(counter.address, value);
  const auto [low, high] = counter.step > 0 ? std::pair(counter.first, value) : std::pair(value, counter.first);
  Term remainder = terms_.binary(llvm::Instruction::URem, terms_.binary(llvm::Instruction::Sub, high, low),
                                 llvm::ConstantInt::get(type, std::abs(counter.step), false, true));
  const auto atLeast = counter.type->isSignedIntegerType() ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE;
  flow_.here = flow_.extend(flow_.here, terms_.compare(atLeast, high, low));
  flow_.here = flow_.extend(flow_.here, terms_.negate(types_.isTrue(remainder)));
  return value;
}

/// Call it at the end of the iteration that began at `iteration`.
std::vector<Evaluator::Tally> Evaluator::findTallies(const Memory::Ranges& written, Memory::Mark iteration) {
  using namespace llvm::PatternMatch;
  std::vector<Tally> tallies;
  for (const auto& [address, size] : memory_.placesOf(written)) {
    if (size != sizeof(int32_t) && size != sizeof(int64_t)) continue;
    llvm::Type* type = terms_.integer(8 * size);
    Term before = memory_.load(address, type);
    llvm::APInt step(8 * size, 0);
    const llvm::APInt* part = nullptr;
    for (Term rest = nullptr; match(before, m_Add(m_Value(rest), m_APInt(part))); before = rest) step += *part;
    if (!step.isZero() && before == memory_.loadAt(iteration, address, type)) tallies.push_back({address, step});
  }
  return tallies;
}

/// Call it once all that the loop writes is forgotten. Null if that has changed the bound.
Term Evaluator::countTrips(const Loop& loop, const Counter& counter) {
  using llvm::Instruction;
  const auto* bound = cast<BinaryOperator>(loop.condition->IgnoreParenImpCasts());
  if (!counter.last || evaluate(bound->getRHS()) != counter.last) return nullptr;
  const QualType type = bound->getRHS()->getType();
  const auto number = [&](int64_t value) { return llvm::ConstantInt::get(counter.last->getType(), value); };
  Term first = types_.convert(counter.first, counter.type, type);
  const auto [low, high] = counter.step > 0 ? std::pair(first, counter.last) : std::pair(counter.last, first);
  const bool isStrict = bound->getOpcode() == BO_LT || bound->getOpcode() == BO_GT;
  Term distance = terms_.binary(Instruction::Sub, terms_.binary(Instruction::Sub, high, low), number(isStrict));
  Term trips = terms_.binary(Instruction::Add,
                             terms_.binary(Instruction::UDiv, distance, number(std::abs(counter.step))), number(1));
  return terms_.select(arithmetic(bound->getOpcode(), first, counter.last, type), trips, number(0));
}

/// Evaluates one iteration that stands for all: whatever a pass writes is forgotten before the next, until a pass
/// writes nothing new. Only that last pass leaves launches and jumps behind. A tally then gets its final value.
void Evaluator::summarize(const Loop& loop, std::optional<Counter> counter, bool launches) {
  const Path entry = flow_.here;
  const size_t jumps = jumps_.size();
  const size_t records = records_.size();
  const size_t aborts = flow_.abortCount();
  const Memory::Mark start = memory_.mark();
  Memory::Ranges written;
  std::vector<Tally> tallies;
  for (unsigned pass = 0; !gaveUp_; ++pass) {
    gaveUp_ = pass == kMaxPasses;
    jumps_.resize(jumps);
    records_.resize(records);
    const Memory::Mark beforeCounter = memory_.mark();
    Term count = counter ? enterIteration(*counter, launches ? Origin::Chosen : Origin::Lost) : nullptr;
    memory_.addWritten(beforeCounter, written);
    const Memory::Mark mark = memory_.mark();
    Term goesOn = test(loop);
    flow_.here = flow_.extend(flow_.here, goesOn);
    iterate(loop);

    bool again = memory_.addWritten(mark, written, pass == 0);
    if (counter && flow_.here) {
      Term step = llvm::ConstantInt::get(count->getType(), counter->step, true, true);
      if (memory_.load(counter->address, count->getType()) != arithmetic(BO_Add, count, step, counter->type)) {
        counter.reset();
        again = true;
      }
    }
    // A jump out of the loop may keep the counter from some of its values.
    if (count && jumps_.size() > jumps) terms_.inputOf(count)->origin = Origin::Lost;
    if (!again && counter && flow_.here && jumps_.size() == jumps) tallies = findTallies(written, mark);
    flow_.here = entry;
    flow_.dropAbortsFrom(aborts);
    memory_.forget(written);
    if (!again) break;
  }
  Term trips = tallies.empty() ? nullptr : countTrips(loop, *counter);
  if (!trips) return;
  for (const auto& [address, step] : tallies) {
    llvm::Type* type = terms_.integer(step.getBitWidth());
    Term times = terms_.cast(llvm::CastInst::getCastOpcode(trips, false, type, false), trips, type);
    Term added = terms_.binary(llvm::Instruction::Mul, times, llvm::ConstantInt::get(type, step));
    memory_.store(address, terms_.binary(llvm::Instruction::Add, memory_.loadAt(start, address, type), added));
  }
}

}  // namespace warpsafe::launch
