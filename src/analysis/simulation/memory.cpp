#include "analysis/simulation/memory.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>

namespace warpsafe {

using Space = Objects::Space;

bool Memory::isFollowed(const Access& access) const {
  const Objects& objects = state_.model.objects;
  return access.address.isConstant() &&
         (state_.isTrial() || objects[objects.objectAt(access.address.offset)].space == Space::Local);
}

uint64_t Memory::keyOf(const Access& access) const {
  return state_.model.objects.keyOf(access.address.offset, access.active.thread);
}

void Memory::forget(llvm::ArrayRef<unsigned> objects) {
  const Objects& all = state_.model.objects;
  taints.forget(objects);
  for (const unsigned object : objects) {
    if (!state_.isTrial() && all[object].space != Space::Local) continue;
    forgotten_.insert(object);
    state_.outcome.work += pieces_.size() / 4;
    std::erase_if(pieces_, [&](const auto& piece) { return all.objectOfKey(piece.first) == object; });
  }
}

void Memory::execute(const llvm::Instruction& instruction, llvm::ArrayRef<MemoryOp> ops, const Group& group) {
  constexpr unsigned kCost = 6;
  const MemoryOp& op = ops.back();
  const Register& pointer = state_[op.pointer];
  const bool isBulk = llvm::isa<llvm::MemIntrinsic>(instruction) || op.async;
  if (op.writes && (op.rows || op.length || (!isBulk && (op.size > 8 || llvm::isa<llvm::CallBase>(instruction)))))
    forget(state_.model.objects.targets(op.pointer));
  state_.outcome.work += kCost * group.size();
  // The thread that a lead chose a value for reads first, since others may share its address.
  if (const Scenario::Trial* trial = state_.isTrial() ? &*state_.scenario.trial : nullptr;
      trial && llvm::isa<llvm::LoadInst>(instruction) && op.size <= 8 && trial->data.chosen[0].contains(&instruction))
    for (const Active& active : group)
      if (active.thread == trial->data.chosenThread)
        read({instruction, op.pointer, active, pointer[active.thread]}, op.size);
  for (const Active& active : group) {
    const Access access{instruction, op.pointer, active, state_.terms.given(active.guard, pointer[active.thread])};
    if (state_.followsValues) taints.follow(instruction, ops, active);
    if (isBulk) {
      if (!op.length) copy(ops, access);
    } else if (op.stored) {
      if (op.size <= 8) store(access, state_.terms.resize(state_[op.stored][active.thread], op.size * 8));
    } else if (!instruction.getType()->isVoidTy()) {
      const bool isKnown = op.size <= 8 && !llvm::isa<llvm::CallBase>(instruction);
      const Term value = !isKnown ? state_.unknown(&instruction) : op.writes ? update(access) : read(access, op.size);
      state_[&instruction].set(active.thread,
                               state_.terms.resize(value, state_.model.semantics.widthOf(instruction.getType())),
                               state_.threads);
    }
  }
}

/// Whether the value depends on what a trial does not simulate: another block, or a wait that is not followed.
bool Memory::isUpToOthers(const Access& access) const {
  const KernelModel& model = state_.model;
  if (model.hasUnfollowedWait && model.objects.mayPointTo(access.pointer, Space::Shared)) return true;
  // Elsewhere the other blocks may be taken to come later, but those that are counted wait for each other.
  return !model.gridBarriers.empty() && model.globalWrites->mayReach(access.pointer);
}

/// A thread that keeps asking for one global word waits for another block, which is not simulated.
bool Memory::isPolled(const Access& access) {
  constexpr unsigned kPatience = 3;
  return state_.model.objects.mayPointTo(access.pointer, Space::Global) &&
         ++polls_[{&access.instruction, access.active.thread, access.address.offset}] > kPatience;
}

std::optional<Term> Memory::tableEntry(Term address, llvm::Type* type, bool atFirst) {
  const Objects& objects = state_.model.objects;
  const llvm::GlobalVariable* table = address.isConstant() ? objects.tableAt(address.offset) : nullptr;
  if (!table) return std::nullopt;
  auto* contents = const_cast<llvm::Constant*>(table->getInitializer());
  // One that starts as zeros is there to be filled by the host.
  const bool holds = atFirst ? !contents->isNullValue() && !llvm::isa<llvm::UndefValue>(contents)
                             : table->isConstant() && table->hasDefinitiveInitializer();
  if (!holds) return std::nullopt;
  const llvm::Constant* entry = llvm::ConstantFoldLoadFromConst(
      contents, type, llvm::APInt(64, address.offset - objects.addressOf(table)), table->getDataLayout());
  return entry ? state_.model.semantics.constant(entry) : state_.terms.symbol(state_.model.semantics.widthOf(type));
}

Term Memory::read(const Access& access, unsigned bytes) {
  const KernelModel& model = state_.model;
  const auto& instruction = llvm::cast<llvm::LoadInst>(access.instruction);
  if (model.watchesOthers(instruction) && (!isFollowed(access) || isPolled(access)))
    return state_.terms.symbol(bytes * 8);
  if (const std::optional<Term> entry = tableEntry(access.address, instruction.getType())) return *entry;
  if (isFollowed(access) && !isUpToOthers(access)) return state_.terms.given(access.active.guard, load(access, bytes));
  const bool isOwn =
      model.objects.mayPointTo(access.pointer, Space::Local) || model.globalWrites->mayChange(instruction);
  const unsigned owner = isOwn ? access.active.thread + 1 : 0;
  return state_.terms.apply(llvm::hash_combine(model.memoryVersion(instruction), state_.round, owner), bytes * 8,
                            access.address);
}

Term Memory::update(const Access& access) {
  const unsigned thread = access.active.thread;
  const Term operand = state_[access.instruction.getOperand(1)][thread];
  const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&access.instruction);
  const bool mayWait = !atomic || atomic->getOperation() == llvm::AtomicRMWInst::Xchg || operand.isFalse();
  const Term old = isFollowed(access) && !isUpToOthers(access) && !(mayWait && isPolled(access))
                       ? load(access, operand.width / 8)
                       : state_.terms.symbol(operand.width);
  if (atomic) {
    store(access, state_.model.semantics.update(*atomic, old, operand));
    return old;
  }
  const Term matches = state_.terms.equal(old, operand);
  store(access, state_.terms.select(matches, state_[access.instruction.getOperand(2)][thread], old));
  return state_.model.semantics.wordAndFlag(access.instruction, old, matches);
}

void Memory::copy(llvm::ArrayRef<MemoryOp> ops, Access target) {
  constexpr uint64_t kLongest = 1024;
  const MemoryOp& op = ops.back();
  if (!target.address.isConstant() || op.size > kLongest) return forget(state_.model.objects.targets(op.pointer));
  if (!isFollowed(target)) return;
  const llvm::Value* from = target.instruction.getOperand(1);
  Access source{target.instruction, from, target.active, state_[from][target.active.thread]};
  const unsigned bytes = op.size % 4 == 0 ? 4 : 1;
  state_.outcome.work += op.size;
  for (uint64_t done = 0; done < op.size; done += bytes) {
    if (llvm::isa<llvm::MemSetInst>(target.instruction)) {
      store(target, state_.terms.binary(Op::Mul, state_.terms.resize(source.address, bytes * 8), 0x01010101));
    } else {
      const bool isLocal = state_.model.objects.mayPointTo(from, Space::Local);
      const std::optional<Term> entry =
          tableEntry(source.address, llvm::Type::getIntNTy(from->getContext(), bytes * 8));
      store(target, entry                ? *entry
                    : isFollowed(source) ? load(source, bytes)
                    : isLocal            ? state_.terms.symbol(bytes * 8)
                                         : state_.terms.apply(state_.time, bytes * 8, source.address));
      source.address = source.address.plus(bytes);
    }
    target.address = target.address.plus(bytes);
  }
}

/// Makes sure that no piece straddles `key`.
void Memory::cut(uint64_t key) {
  auto piece = pieces_.lower_bound(key);
  if (piece == pieces_.begin() || std::prev(piece)->first + std::prev(piece)->second.width / 8 <= key) return;
  auto& [start, value] = *--piece;
  const unsigned lowBits = (key - start) * 8;
  pieces_[key] = state_.terms.bits(value, Term::of(32, lowBits), value.width - lowBits);
  value = state_.terms.resize(value, lowBits);
}

Term Memory::firstValue(const Access& access, unsigned skipped, unsigned bytes) {
  const unsigned object = state_.model.objects.objectAt(access.address.offset);
  if (object != Objects::kGlobal || forgotten_.contains(object)) return state_.terms.symbol(bytes * 8);
  llvm::Type* type = llvm::Type::getIntNTy(access.instruction.getContext(), bytes * 8);
  if (const std::optional<Term> entry = tableEntry(access.address.plus(skipped), type, /*atFirst=*/true)) return *entry;
  return Term::of(bytes * 8,
                  state_.scenario.trial->data.valueAt(access.address.offset, access.instruction, access.active.thread));
}

Term Memory::load(const Access& access, unsigned bytes) {
  const uint64_t key = keyOf(access);
  if (const auto exact = pieces_.find(key); exact != pieces_.end() && exact->second.width == bytes * 8)
    return exact->second;
  cut(key);
  cut(key + bytes);
  Terms& terms = state_.terms;
  Term value = Term::of(bytes * 8, 0);
  for (unsigned done = 0; done < bytes;) {
    auto piece = pieces_.lower_bound(key + done);
    if (piece == pieces_.end() || piece->first != key + done) {
      const uint64_t end = piece == pieces_.end() ? key + bytes : std::min(piece->first, key + bytes);
      piece = pieces_.emplace_hint(piece, key + done, firstValue(access, done, end - key - done));
    }
    value = terms.add(value, terms.binary(Op::Shl, terms.resize(piece->second, value.width), done * 8));
    done += piece->second.width / 8;
  }
  return value;
}

void Memory::store(const Access& access, Term value) {
  if (!access.address.isConstant()) return forget(state_.model.objects.targets(access.pointer));
  if (!isFollowed(access)) return;
  const unsigned bytes = value.width / 8;
  if (!access.active.guard.isTrue()) value = state_.terms.select(access.active.guard, value, load(access, bytes));
  const uint64_t key = keyOf(access);
  cut(key);
  cut(key + bytes);
  pieces_.emplace_hint(pieces_.erase(pieces_.lower_bound(key), pieces_.lower_bound(key + bytes)), key, value);
}

}  // namespace warpsafe
