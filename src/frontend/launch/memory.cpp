#include "frontend/launch/memory.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpsafe::launch {
namespace {

constexpr size_t kMaxTargets = 256;
/// Loops that fill a table leave thousands of writes that a read at an unknown index may have seen.
constexpr size_t kMaxUncertainWrites = 4;

}  // namespace

Memory::Object& Memory::create(Term address, Object::Kind kind, std::optional<Origin> contents) {
  Object& object = objects_.emplace_back(Object{.kind = kind, .index = objects_.size(), .address = address});
  if (contents) {
    object.log.push_back({.path = flow_.start(), .offset = -kWhole, .size = 2 * kWhole, .origin = *contents});
  }
  byAddress_[address] = &object;
  return object;
}

Term Memory::allocate() { return create(terms_.address(), Object::Kind::Local, std::nullopt).address; }

Term Memory::allocate(Origin contents) { return create(terms_.address(), Object::Kind::Local, contents).address; }

Term Memory::allocateGlobal(Origin contents, bool isExposed) {
  Object& object = create(terms_.address(), Object::Kind::Global, contents);
  object.exposed = isExposed;
  if (isExposed) atRisk_.insert(&object);
  return object.address;
}

Memory::Object& Memory::objectAt(Term base) {
  if (Object* known = byAddress_.lookup(base)) return *known;
  const Input* input = terms_.inputOf(base);
  Object& object = create(base, Object::Kind::Foreign, input ? input->origin : Origin::Lost);
  object.exposed = true;
  return object;
}

llvm::SmallVector<Memory::Target, 1> Memory::targets(Term address) {
  llvm::SmallVector<Target, 1> found;
  llvm::SmallVector<Target, 4> pending{{terms_.boolean(true), address, terms_.bytes(0)}};
  for (size_t steps = 0; !pending.empty(); ++steps) {
    if (steps > 2 * kMaxTargets) {
      llvm::SetVector<Term> bases;
      addBases(address, bases);
      for (Term base : bases) expose(base);
      return {{terms_.boolean(true), terms_.input(terms_.pointer(), Origin::Lost), terms_.bytes(0)}};
    }
    const auto [condition, base, offset] = pending.pop_back_val();
    if (constantOf(condition) == 0) continue;
    if (auto* sum = llvm::dyn_cast<llvm::GetElementPtrInst>(base)) {
      pending.push_back(
          {condition, sum->getOperand(0), terms_.binary(llvm::Instruction::Add, sum->getOperand(1), offset)});
    } else if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(base)) {
      pending.push_back(
          {terms_.both(condition, terms_.negate(choice->getCondition())), choice->getFalseValue(), offset});
      pending.push_back({terms_.both(condition, choice->getCondition()), choice->getTrueValue(), offset});
    } else if (!llvm::isa<llvm::ConstantPointerNull>(base)) {
      found.push_back({condition, base, offset});
    }
  }
  return found;
}

Term Memory::load(Term address, llvm::Type* type, const Name& name) {
  Term result = nullptr;
  for (const auto places = targets(address); const Target& target : llvm::reverse(places)) {
    const Object& object = objectAt(target.base);
    Term value = read(object, object.log.size(), target.offset, type, name);
    if (!value) continue;
    result = result ? terms_.select(target.condition, value, result) : value;
    if (!type->isPointerTy() || object.exposed) continue;
    // A pointer that was not followed may be any of those that the object has held.
    llvm::SetVector<Term> bases;
    addBases(value, bases);
    const auto isLost = [&](Term base) { return terms_.inputOf(base) && terms_.inputOf(base)->origin == Origin::Lost; };
    if (llvm::any_of(bases, isLost)) exposePointees(object);
  }
  return result ? result : terms_.input(type, Origin::Lost, name);
}

/// Null if nothing was written there. A program does not read such bytes, so any other value may stand for them.
Term Memory::read(const Object& object, size_t writes, Term offset, llvm::Type* type, const Name& name) {
  const auto from = constantOf(offset);
  llvm::SmallVector<std::pair<Term, Term>> candidates;
  Path remaining = flow_.here;
  for (size_t index = writes; remaining && index-- > 0;) {
    const Write& write = object.log[index];
    if (from && !write.overlaps(*from, terms_.sizeOf(type))) continue;
    Term happened = flow_.given(write.path, remaining);
    if (constantOf(happened) == 0) continue;
    if (!from && candidates.size() == kMaxUncertainWrites) {
      candidates.emplace_back(happened, terms_.input(type, Origin::Lost, name));
      break;
    }
    // The source of a copy was filled on the path of the copy, which may not be this one.
    const llvm::SaveAndRestore path(flow_.here, constantOf(happened) ? remaining : write.path);
    if (Term value = readWrite(object, index, offset, type, name)) candidates.emplace_back(happened, value);
    if (constantOf(happened)) break;
    remaining = flow_.extend(remaining, terms_.negate(happened));
  }
  Term result = nullptr;
  for (const auto& [happened, value] : llvm::reverse(candidates)) {
    result = result ? terms_.select(happened, value, result) : value;
  }
  return result;
}

Term Memory::readWrite(const Object& object, size_t index, Term offset, llvm::Type* type, const Name& name) {
  const Write& write = object.log[index];
  const auto from = constantOf(offset);
  const bool covered =
      from ? write.offset <= *from && *from + terms_.sizeOf(type) <= write.offset + write.size : write.size >= kWhole;
  if (!covered) return terms_.input(type, Origin::Lost, name);
  switch (write.kind) {
    case Write::Kind::Value:
      return reinterpret(write.value, type, name);
    case Write::Kind::Zero:
      return llvm::Constant::getNullValue(type);
    case Write::Kind::Copy:
      return read(*write.source, write.sourceWrites,
                  terms_.binary(llvm::Instruction::Add, offset, terms_.bytes(write.sourceOffset - write.offset)), type,
                  name);
    case Write::Kind::Unknown:
      break;
  }
  Term& unknown = unknowns_[{&object, index, offset}];
  if (!unknown) unknown = terms_.input(type, write.origin, name);
  return reinterpret(unknown, type, name);
}

Term Memory::reinterpret(Term value, llvm::Type* type, const Name& name) {
  if (!llvm::CastInst::isBitCastable(value->getType(), type)) return terms_.input(type, Origin::Lost, name);
  return terms_.cast(llvm::Instruction::BitCast, value, type);
}

void Memory::append(Object& object, const Write& write) {
  if (!write.path || object.frozen) return;
  object.log.push_back(write);
  journal_.emplace_back(object.index, write.offset, write.size);
  if (object.exposed && write.kind != Write::Kind::Unknown) {
    atRisk_.insert(&object);
    object.assigned.emplace(write.offset, write.size);
  }
  if (!object.exposed && object.kind != Object::Kind::Global) return;
  llvm::SetVector<Term> bases;
  if (write.value && write.value->getType()->isPointerTy()) addBases(write.value, bases);
  if (write.source) addPointees(*write.source, write.sourceWrites, write.sourceOffset, write.size, bases);
  exposeAll(std::move(bases));
}

void Memory::write(Term address, Write write) {
  if (write.size == 0) return;
  for (const Target& target : targets(address)) {
    Object& object = objectAt(target.base);
    const bool foreign = object.kind == Object::Kind::Foreign;
    // A pointer that was not followed may lead to any object whose address got away.
    if (object.isLost()) forgetExposedBut(&object);
    Write placed = write;
    const auto offset = constantOf(target.offset);
    if (offset && write.size < kWhole) {
      placed.offset = *offset;
    } else {
      // The log keeps a pointer stored at an unknown index, so that its pointee stays reachable.
      placed = {.offset = -kWhole, .size = 2 * kWhole, .value = write.value, .origin = write.origin};
    }
    // New open inputs would escape the guards on the old ones.
    if (foreign) placed.origin = Origin::Lost;
    placed.path = flow_.extend(flow_.here, target.condition);
    append(object, placed);
  }
}

void Memory::store(Term address, Term value) {
  write(address, {.kind = Write::Kind::Value, .size = terms_.sizeOf(value->getType()), .value = value});
}

void Memory::zero(Term address, int64_t size) { write(address, {.kind = Write::Kind::Zero, .size = size}); }

void Memory::forget(Term address, int64_t size, Origin origin) { write(address, {.size = size, .origin = origin}); }

void Memory::copy(Term to, Term from, int64_t size) {
  const Path entry = flow_.here;
  for (const Target& target : targets(from)) {
    flow_.here = flow_.extend(entry, target.condition);
    Object& source = objectAt(target.base);
    if (const auto offset = constantOf(target.offset)) {
      write(to, {.kind = Write::Kind::Copy,
                 .size = size,
                 .source = &source,
                 .sourceOffset = *offset,
                 .sourceWrites = source.log.size()});
    } else {
      exposePointees(source);
      forget(to, size);
    }
  }
  flow_.here = entry;
}

void Memory::addBases(Term pointer, llvm::SetVector<Term>& bases) const {
  llvm::SmallPtrSet<Term, 8> seen;
  for (llvm::SmallVector<Term> pending{pointer}; !pending.empty();) {
    Term next = pending.pop_back_val();
    if (!seen.insert(next).second || llvm::isa<llvm::Constant>(next)) continue;
    if (auto* sum = llvm::dyn_cast<llvm::GetElementPtrInst>(next)) {
      pending.push_back(sum->getOperand(0));
    } else if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(next)) {
      pending.append({choice->getTrueValue(), choice->getFalseValue()});
    } else {
      bases.insert(next);
    }
  }
}

void Memory::addPointees(const Object& object, size_t writes, int64_t offset, int64_t size,
                         llvm::SetVector<Term>& bases) const {
  for (const Write& write : llvm::reverse(llvm::ArrayRef(object.log).take_front(writes))) {
    if (!write.overlaps(offset, size)) continue;
    if (write.value && write.value->getType()->isPointerTy()) addBases(write.value, bases);
    if (!write.source) continue;
    addPointees(*write.source, write.sourceWrites, write.sourceOffset, write.size, bases);
    // A swap of two structs in a loop would otherwise be retraced once for each way through its history.
    if (write.path == flow_.here && write.offset <= offset && offset + size <= write.offset + write.size) break;
  }
}

std::vector<Term> Memory::forgetPointees(Term address, int64_t size) {
  llvm::SetVector<Term> bases;
  for (const Target& target : targets(address)) {
    const Object& object = objectAt(target.base);
    const auto offset = constantOf(target.offset);
    addPointees(object, object.log.size(), offset && size < kWhole ? *offset : 0, offset ? size : kWhole, bases);
  }
  for (size_t next = 0; next < bases.size(); ++next) {
    Object& object = objectAt(bases[next]);
    addPointees(object, object.log.size(), 0, kWhole, bases);
    append(object, {.path = flow_.here, .offset = -kWhole, .size = 2 * kWhole});
    object.exposed = true;
  }
  return {bases.begin(), bases.end()};
}

void Memory::expose(Term address) {
  llvm::SetVector<Term> bases;
  addBases(address, bases);
  exposeAll(std::move(bases));
}

void Memory::exposePointees(const Object& object) {
  llvm::SetVector<Term> bases;
  addPointees(object, object.log.size(), 0, kWhole, bases);
  exposeAll(std::move(bases));
}

void Memory::exposeAll(llvm::SetVector<Term> bases) {
  for (size_t next = 0; next < bases.size(); ++next) {
    Object& object = objectAt(bases[next]);
    if (std::exchange(object.exposed, true)) continue;
    addPointees(object, object.log.size(), 0, kWhole, bases);
    const auto isKnown = [&](const Write& write) {
      return write.kind != Write::Kind::Unknown && !object.log.back().forgets(write);
    };
    if (llvm::any_of(object.log, isKnown)) atRisk_.insert(&object);
  }
}

void Memory::forgetExposedBut(const Object* spared) {
  for (Object* object : atRisk_) {
    if (object == spared) continue;
    if (object->kind == Object::Kind::Foreign && !object->isLost()) {
      // New inputs in place of the open ones would escape their guards.
      for (const auto& [offset, size] : object->assigned)
        append(*object, {.path = flow_.here, .offset = offset, .size = size});
      continue;
    }
    // Pointers that were not followed are many and soon dead, so their objects are forgotten once, on every path.
    append(*object, {.path = object->isLost() ? flow_.start() : flow_.here, .offset = -kWhole, .size = 2 * kWhole});
  }
  atRisk_.remove_if([&](const Object* object) { return object != spared && object->isLost(); });
}

std::vector<Term> Memory::published() {
  llvm::SetVector<Term> bases;
  for (const Object& object : objects_) {
    if (object.exposed) addPointees(object, object.log.size(), 0, kWhole, bases);
  }
  return {bases.begin(), bases.end()};
}

bool Memory::holdsValuesBeside(Term address, int64_t size) {
  return llvm::any_of(targets(address), [&](const Target& target) {
    const std::optional<int64_t> offset = constantOf(target.offset);
    const Write own = {.offset = offset.value_or(0), .size = offset ? size : 0};
    return llvm::any_of(objectAt(target.base).log,
                        [&](const Write& write) { return write.kind != Write::Kind::Unknown && !own.forgets(write); });
  });
}

bool Memory::isUntouched(Term address) {
  return llvm::all_of(targets(address), [&](const Target& target) {
    const Object& object = objectAt(target.base);
    return object.kind == Object::Kind::Foreign && object.log.size() == 1;
  });
}

bool Memory::addWritten(Mark mark, Ranges& ranges, bool firstPass) const {
  bool grew = false;
  for (const auto& range : llvm::drop_begin(journal_, mark.writes)) {
    const Object& object = objects_[std::get<0>(range)];
    const bool old = object.index < mark.objects;
    // Globals and foreign objects are made when first touched, though they were there all along.
    if ((old || object.kind != Object::Kind::Local) && ranges.insert(range).second) grew |= old || firstPass;
    // Each pass makes such objects of its own, and the next one forgets them.
    if (!old && object.isLost()) ranges.emplace(object.index, -kWhole, 2 * kWhole);
  }
  return grew;
}

std::vector<std::pair<Term, int64_t>> Memory::placesOf(const Ranges& ranges) {
  std::vector<std::pair<Term, int64_t>> places;
  for (const auto& [index, offset, size] : ranges) {
    places.emplace_back(terms_.offset(objects_[index].address, offset), size);
  }
  return places;
}

Term Memory::loadAt(Mark mark, Term place, llvm::Type* type) {
  const Target target = targets(place).front();
  const Object& object = objectAt(target.base);
  const size_t later = llvm::count_if(llvm::drop_begin(journal_, mark.writes),
                                      [&](const auto& range) { return std::get<0>(range) == object.index; });
  Term value = read(object, object.log.size() - later, target.offset, type, {});
  return value ? value : terms_.input(type, Origin::Lost);
}

void Memory::forget(const Ranges& ranges) {
  for (const auto& [index, offset, size] : ranges) {
    Object& object = objects_[index];
    forgetPointees(terms_.offset(object.address, std::max<int64_t>(offset, 0)), size);
    append(object, {.path = flow_.here, .offset = offset, .size = size});
  }
}

}  // namespace warpsafe::launch
