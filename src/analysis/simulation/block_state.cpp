#include "analysis/simulation/block_state.h"

namespace warpsafe {

BlockState::BlockState(KernelModel& model, const Scenario& scenario, const Focus& focus, const Slice& slice,
                       bool followsValues)
    : model(model),
      terms(model.terms),
      scenario(scenario),
      focus(focus),
      slice(slice),
      threads(threadsIn(scenario.shape)),
      followsValues(followsValues),
      budget(scenario.budget),
      exited(threads, Term::truth(false)),
      termWork_(terms.work()) {}

Register& BlockState::operator[](const llvm::Value* value) {
  if (Register* known = registers_.lookup(value)) return *known;
  Register& fresh = *(registers_[value] = &storage_.emplace_back());
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
    fresh.setAll(model.semantics.constant(constant));
  else
    fresh.setAll(llvm::isa<llvm::Argument>(value) ? input(*model.hostValue(value)) : unknown(value));
  return fresh;
}

void BlockState::set(const llvm::Value* value, unsigned thread, Term term, const Taint& taint) {
  Register& target = (*this)[value];
  target.set(thread, term, threads);
  target.setTaint(thread, taint, threads);
}

Term BlockState::input(Term symbolic) const {
  if (isTrial()) return Term::of(symbolic.width, evaluate(terms, symbolic, scenario.trial->inputs));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const llvm::Value* asWritten = model.instance.blockAsWritten[axis];
    if (symbolic == model.blockSize(axis) || (asWritten && symbolic == model.hostValue(asWritten)))
      return Term::of(32, scenario.shape[axis]);
  }
  return symbolic;
}

Term BlockState::sizeOf(const Objects::Object& buffer) {
  const llvm::Value* bytes = buffer.isDynamic ? model.instance.sharedBytes() : nullptr;
  return bytes ? terms.resize((*this)[bytes][0], 32) : Term::of(32, buffer.size);
}

bool BlockState::knowsDynamicSize() const {
  const llvm::Value* bytes = model.instance.sharedBytes();
  return bytes && input(*model.hostValue(bytes)).isConstant();
}

Term BlockState::anyOf(const Group& group) {
  Term any = Term::truth(false), last = any;
  for (const auto& [thread, guard] : group)
    if (guard != std::exchange(last, guard)) any = terms.either(any, guard);
  return any;
}

void BlockState::checkBudget() {
  outcome.work += terms.work() - std::exchange(termWork_, terms.work());
  if (outcome.work > budget) outcome.abandoned = "the kernel is too large to follow thread by thread";
}

Taint BlockState::taint(Hazard hazard) {
  constexpr unsigned kMaxOrigins = 64;
  if (hazard.when.isFalse()) return {};
  wantsValues |= !followsValues;
  const size_t origin = llvm::find(origins_, hazard.subject) - origins_.begin();
  if (origin == kMaxOrigins) {
    outcome.doubt(hazard.subject, "too many values may be undefined");
    return {};
  }
  if (origin == origins_.size()) origins_.push_back(hazard.subject);
  if (!isTrial()) return {hazard.when, 1ULL << origin};
  hazard.exit = lastExit;
  examples_.push_back(std::move(hazard));
  return {examples_.back().when, 1ULL << origin, static_cast<uint32_t>(examples_.size() - 1)};
}

Taint BlockState::merge(const Taint& a, const Taint& b) {
  if (!a || !b) return a ? a : b;
  return {terms.either(a.when, b.when), a.origins | b.origins, a.when.isTrue() ? a.example : b.example};
}

void BlockState::use(const Taint& taint, Term guard, const llvm::Instruction& user, bool certain) {
  if (!isTrial()) return lose(taint, guard);
  if (!certain || !terms.both(guard, taint.when).isTrue()) return;
  Hazard hazard = examples_[taint.example];
  hazard.other = &user;
  outcome.add(hazard);
}

void BlockState::lose(const Taint& taint, Term guard) {
  const Term when = terms.both(guard, taint.when);
  if (when.isFalse() || isTrial()) return;
  for (const auto [index, subject] : llvm::enumerate(origins_))
    if (taint.origins >> index & 1) outcome.add({.fault = Fault::Unwritten, .subject = subject, .when = when});
}

void BlockState::use(const llvm::Value* value, const Group& group, const llvm::Instruction& user, bool certain) {
  if (!value || !slice.needs(value)) return;
  if (const Register& source = (*this)[value]; source.mayBeTainted())
    for (const auto& [thread, guard] : group) use(source.taint(thread), guard, user, certain);
}

}  // namespace warpsafe
