#include <llvm/Support/SaveAndRestore.h>

#include "frontend/launch/evaluator.h"

namespace warpsafe::launch {

using namespace clang;

bool Evaluator::spend() {
  // A step takes the longer, the more branches lie behind it.
  constexpr unsigned kBranchesPerStep = 8;
  steps_ += 1 + ((flow_.here ? flow_.here->depth : 0) + std::exchange(flow_.weighed, 0)) / kBranchesPerStep;
  // A root that is given up makes roots of its callees, which share what one would have had.
  constexpr size_t kRootsPerBudget = 4;
  gaveUp_ |= steps_ > kMaxSteps / (1 + sightings_.escaped.size() / kRootsPerBudget);
  return !gaveUp_;
}

void Evaluator::jump(const void* target) {
  if (flow_.here) jumps_.push_back({target, std::exchange(flow_.here, nullptr)});
}

/// Ends the jumps to `target` from the `since`th on, and tells whether there were any.
bool Evaluator::land(const void* target, size_t since) {
  const auto arrived =
      std::remove_if(jumps_.begin() + since, jumps_.end(), [&](const Jump& jump) { return jump.target == target; });
  const bool any = arrived != jumps_.end();
  jumps_.erase(arrived, jumps_.end());
  return any;
}

/// Continues after a statement with all that entered it and did not jump further.
void Evaluator::resume(Path entry, size_t since) {
  flow_.here = entry;
  for (const Jump& jump : llvm::drop_begin(jumps_, since)) {
    flow_.here = flow_.extend(flow_.here, terms_.negate(flow_.given(jump.path, flow_.here)));
  }
}

void Evaluator::execute(const Stmt* stmt) {
  if (!stmt || !flow_.here || !spend()) return;
  const Path entry = flow_.here;
  const size_t since = living_.size();
  executeByKind(stmt);
  if (isa<DeclStmt, LabelStmt>(stmt)) return;
  // The objects of a scope end on every path out of it, jumps included.
  const llvm::SaveAndRestore all(flow_.here, entry);
  for (; living_.size() > since; living_.pop_back()) destroy(living_.back().address, living_.back().destructor);
}

void Evaluator::executeByKind(const Stmt* stmt) {
  if (const auto* expr = dyn_cast<Expr>(stmt)) {
    evaluate(expr);
  } else if (const auto* block = dyn_cast<CompoundStmt>(stmt)) {
    executeBlock({block->body_begin(), block->body_end()});
  } else if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl* decl : declaration->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(decl)) declare(variable);
    }
  } else if (const auto* branch = dyn_cast<IfStmt>(stmt)) {
    executeIf(branch);
  } else if (const auto* choice = dyn_cast<SwitchStmt>(stmt)) {
    executeSwitch(choice);
  } else if (const auto* leave = dyn_cast<ReturnStmt>(stmt)) {
    if (leave->getRetValue()) initialize(frame_->result, leave->getRetValue());
    jump(nullptr);
  } else if (const auto* counted = dyn_cast<ForStmt>(stmt)) {
    execute(counted->getInit());
    executeLoop(
        {stmt, counted->getBody(), counted->getCond(), counted->getInc(), counted->getConditionVariableDeclStmt()});
  } else if (const auto* repeated = dyn_cast<WhileStmt>(stmt)) {
    executeLoop({stmt, repeated->getBody(), repeated->getCond(), nullptr, repeated->getConditionVariableDeclStmt()});
  } else if (const auto* once = dyn_cast<DoStmt>(stmt)) {
    executeLoop({stmt, once->getBody(), once->getCond()});
  } else if (const auto* range = dyn_cast<CXXForRangeStmt>(stmt)) {
    executeBlock({range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()});
    executeLoop({stmt, range->getBody(), range->getCond(), range->getInc(), nullptr, range->getLoopVarStmt()});
  } else if (isa<BreakStmt, ContinueStmt>(stmt)) {
    jump(isa<BreakStmt>(stmt) ? frame_->breakTarget : frame_->continueTarget);
  } else if (const auto* go = dyn_cast<GotoStmt>(stmt)) {
    jump(go->getLabel());
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(stmt)) {
    executeTry(attempt);
  } else if (const auto* assembly = dyn_cast<AsmStmt>(stmt)) {
    for (const Expr* output : assembly->outputs()) memory_.forget(evaluate(output), kWhole);
  } else if (const auto* region = dyn_cast<CapturedStmt>(stmt)) {
    execute(region->getCapturedStmt());
  } else if (isa<IndirectGotoStmt, CoroutineBodyStmt>(stmt)) {
    gaveUp_ = true;
  } else {
    for (const Stmt* child : stmt->children()) execute(child);
  }
}

/// A `goto` that does not lead forwards to a label of an enclosing block never lands, and its root is given up.
void Evaluator::executeBlock(ArrayRef<const Stmt*> stmts) {
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  for (const Stmt* stmt : stmts) {
    while (const auto* label = dyn_cast_or_null<LabelStmt>(stmt)) {
      if (land(label->getDecl(), since)) resume(entry, since);
      stmt = label->getSubStmt();
    }
    execute(stmt);
  }
}

void Evaluator::executeIf(const IfStmt* stmt) {
  if (stmt->isConsteval()) return execute(stmt->isNegatedConsteval() ? stmt->getThen() : stmt->getElse());
  execute(stmt->getInit());
  execute(stmt->getConditionVariableDeclStmt());
  Term taken = condition(stmt->getCond());
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  flow_.here = flow_.extend(entry, taken);
  execute(stmt->getThen());
  const Path afterThen = flow_.here;
  flow_.here = flow_.extend(entry, terms_.negate(taken));
  execute(stmt->getElse());
  if (afterThen && flow_.here) return resume(entry, since);
  flow_.here = flow_.join(afterThen, flow_.here);
}

Term Evaluator::matches(const CaseStmt* label, Term value, bool isSigned) {
  const auto bound = [&](const Expr* expr) {
    return llvm::ConstantInt::get(value->getType(),
                                  expr->EvaluateKnownConstInt(ast_).extOrTrunc(value->getType()->getIntegerBitWidth()));
  };
  if (!label->getRHS()) return terms_.equal(value, bound(label->getLHS()));
  const auto atMost = isSigned ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_ULE;
  return terms_.both(terms_.compare(atMost, bound(label->getLHS()), value),
                     terms_.compare(atMost, value, bound(label->getRHS())));
}

void Evaluator::executeSwitch(const SwitchStmt* stmt) {
  execute(stmt->getInit());
  execute(stmt->getConditionVariableDeclStmt());
  Term value = evaluate(stmt->getCond());
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  const llvm::SaveAndRestore<const Stmt*> target(frame_->breakTarget, stmt);

  llvm::DenseMap<const SwitchCase*, Path> arrivals;
  const SwitchCase* otherwise = nullptr;
  Path unmatched = entry;
  for (const SwitchCase* label = stmt->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    if (const auto* exact = dyn_cast<CaseStmt>(label)) {
      Term matched = matches(exact, value, stmt->getCond()->getType()->isSignedIntegerOrEnumerationType());
      arrivals[label] = flow_.extend(entry, matched);
      unmatched = flow_.extend(unmatched, terms_.negate(matched));
    } else {
      otherwise = label;
    }
  }
  if (otherwise) arrivals[otherwise] = unmatched;

  flow_.here = nullptr;
  const Stmt* body = stmt->getBody();
  const auto* block = dyn_cast<CompoundStmt>(body);
  for (const Stmt* inner : block ? ArrayRef<const Stmt*>(block->body_begin(), block->body_end()) : ArrayRef(body)) {
    while (const auto* label = dyn_cast<SwitchCase>(inner)) {
      flow_.here = flow_.join(flow_.here, arrivals.lookup(label));
      arrivals.erase(label);
      inner = label->getSubStmt();
    }
    execute(inner);
  }
  gaveUp_ |= !arrivals.empty();  // A label inside another statement.
  land(stmt, since);
  resume(entry, since);
}

void Evaluator::executeTry(const CXXTryStmt* stmt) {
  const Path entry = flow_.here;
  const size_t since = jumps_.size();
  const Memory::Mark mark = memory_.mark();
  const auto split = [&](Path& rest) {
    Term chosen = terms_.input(terms_.integer(1), Origin::Lost, {.text = "exception"});
    flow_.here = flow_.extend(rest, terms_.negate(chosen));
    rest = flow_.extend(rest, chosen);
  };
  Path thrown = entry;
  split(thrown);
  execute(stmt->getTryBlock());

  Memory::Ranges written;
  memory_.addWritten(mark, written);
  flow_.here = thrown;
  memory_.forget(written);
  for (unsigned index = 0; index < stmt->getNumHandlers(); ++index) {
    flow_.here = thrown;
    if (index + 1 < stmt->getNumHandlers()) split(thrown);
    execute(stmt->getHandler(index)->getHandlerBlock());
  }
  resume(entry, since);
}

}  // namespace warpsafe::launch
