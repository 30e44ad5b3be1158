#include <llvm/ADT/MapVector.h>

#include <map>
#include <set>

#include "frontend/launch/facts.h"

namespace warpsafe::launch {
namespace {

constexpr size_t kMaxSeparate = 8;
constexpr size_t kMaxChoices = 24;

using Parts = llvm::SetVector<llvm::Instruction*>;

class Condenser {
 public:
  explicit Condenser(Terms& terms) : terms_(terms) {}

  /// Equal for terms that differ only in which inputs they are made from.
  std::vector<const void*> shapeOf(llvm::ArrayRef<Term> values, llvm::ArrayRef<Term> facts = {}) {
    Parts parts;
    for (Term term : llvm::concat<const Term>(values, facts)) terms_.collect(term, parts);
    std::vector<const void*> shape;
    llvm::DenseMap<Term, size_t> positions;
    const auto addNumber = [&](size_t number) { shape.push_back(std::bit_cast<const void*>(number)); };
    const auto addTerm = [&](Term term) {
      llvm::isa<llvm::Constant>(term) ? shape.push_back(term) : addNumber(positions.lookup(term));
    };
    for (llvm::Instruction* part : parts) {
      positions[part] = shape.size();
      addNumber(part->getOpcode());
      shape.push_back(part->getType());
      if (const Input* input = terms_.inputOf(part)) addNumber(static_cast<size_t>(input->origin));
      addNumber(hasNoSignedWrap(part));
      if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(part)) addNumber(comparison->getPredicate());
      for (Term operand : part->operands()) addTerm(operand);
    }
    for (Term term : llvm::concat<const Term>(values, facts)) addTerm(term);
    return shape;
  }

  /// One launch that is any of `records`, by the choice of a new input.
  Record choose(llvm::ArrayRef<Record> records) {
    Term selector = terms_.input(terms_.integer(32), Origin::Open, {.text = "launch"});
    Record merged = {records.back().at, records.back().values, commonFacts(records)};
    Term holds = nullptr;
    for (size_t index = records.size(); index-- > 0;) {
      Term chosen = terms_.equal(selector, llvm::ConstantInt::get(selector->getType(), index));
      for (auto [value, own] : llvm::zip(merged.values, records[index].values)) {
        value = terms_.select(chosen, own, value);
      }
      Term facts = terms_.boolean(true);
      for (Term fact : records[index].facts) {
        if (!llvm::is_contained(merged.facts, fact)) facts = terms_.both(facts, fact);
      }
      holds = holds ? terms_.select(chosen, facts, holds) : facts;
    }
    if (holds != terms_.boolean(true)) merged.facts.push_back(holds);
    return merged;
  }

  /// One launch in which whatever differs between `records` is lost.
  Record generalize(llvm::ArrayRef<Record> records) {
    Record merged = {records.front().at, records.front().values, commonFacts(records)};
    std::map<std::vector<Term>, Term> columns;
    for (size_t index = 0; index < merged.values.size(); ++index) {
      std::vector<Term> column;
      for (const Record& record : records) column.push_back(record.values[index]);
      if (llvm::all_equal(column)) continue;
      Term& lost = columns[column];
      if (!lost) lost = terms_.input(column.front()->getType(), Origin::Lost);
      merged.values[index] = lost;
    }
    // A guard of only some of the launches is gone, so the inputs that remain are no longer free.
    const bool guardsDropped =
        llvm::any_of(records, [&](const Record& record) { return record.facts.size() > merged.facts.size(); });
    llvm::DenseMap<Term, Term> replaced;
    for (Term& value : merged.values) {
      if (!guardsDropped || llvm::isa<llvm::Constant>(value)) continue;
      value = replaced.try_emplace(value, terms_.input(value->getType(), Origin::Lost)).first->second;
    }
    FactPruner(terms_).prune(merged);
    return merged;
  }

 private:
  static std::vector<Term> commonFacts(llvm::ArrayRef<Record> records) {
    std::vector<Term> common = records.front().facts;
    for (const Record& record : records) {
      std::erase_if(common, [&](Term fact) { return !llvm::is_contained(record.facts, fact); });
    }
    return common;
  }

  Terms& terms_;
};

}  // namespace

std::optional<Record> withChosenBlockLost(Terms& terms, Record record) {
  llvm::DenseMap<Term, Term> replaced;
  llvm::SetVector<Term> parts;
  parts.insert_range(llvm::ArrayRef(record.values).slice(kBlockValues, 3));
  for (size_t next = 0; next < parts.size(); ++next) {
    Term part = parts[next];
    if (const Input* input = terms.inputOf(part)) {
      if (input->origin == Origin::Chosen) replaced[part] = terms.input(part->getType(), Origin::Lost, input->name);
    } else if (llvm::isa<llvm::CastInst, llvm::SelectInst>(part)) {
      // Nothing is assumed of a size that is computed, or of what only picks one of several.
      auto operands = llvm::cast<llvm::Instruction>(part)->operand_values();
      parts.insert_range(llvm::drop_begin(operands, llvm::isa<llvm::SelectInst>(part)));
    }
  }
  if (replaced.empty()) return std::nullopt;
  for (Term& term : llvm::concat<Term>(record.values, record.facts)) term = terms.substitute(term, replaced);
  return record;
}

std::vector<Record> condense(Terms& terms, std::vector<Record> records) {
  Condenser condenser(terms);
  FactPruner pruner(terms);
  std::set<std::vector<const void*>> seen;
  std::vector<Record> distinct;
  for (Record& record : records) {
    if (!pruner.apply(record)) continue;
    pruner.prune(record);
    if (seen.insert(condenser.shapeOf(record.values, record.facts)).second) distinct.push_back(std::move(record));
  }
  if (distinct.size() <= kMaxSeparate) return distinct;

  using Block = std::vector<const void*>;
  llvm::MapVector<Block, std::vector<Record>, std::map<Block, unsigned>> byBlock;
  for (Record& record : distinct) {
    const Block block = condenser.shapeOf(llvm::ArrayRef(record.values).slice(kBlockValues, 3));
    byBlock[block].push_back(std::move(record));
  }
  std::vector<Record> merged;
  for (const auto& [block, group] : byBlock) {
    merged.push_back(group.size() <= kMaxChoices ? condenser.choose(group) : condenser.generalize(group));
  }
  return merged;
}

}  // namespace warpsafe::launch
