#include "analysis/instance_check.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "analysis/model/control.h"
#include "analysis/rules/explainer.h"
#include "analysis/rules/notes.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/wide_calls.h"
#include "analysis/search/block_proof.h"
#include "analysis/search/shapes.h"
#include "analysis/simulation/access.h"
#include "analysis/unfollowed.h"
#include "kernel/memory_op.h"

namespace warpsafe {
namespace {

using llvm::Instruction;

class InstanceCheck {
 public:
  InstanceCheck(FileCheck& file, const Launch& launch, KernelModel& model)
      : file_(file), launch_(launch), model_(model), proof_(model, file.solver) {}

  void run() {
    collectCalls();
    collectBuffers();
    const Unfollowed unfollowed = findUnfollowed(model_, file_.sites);
    undecide(unfollowed);
    checkWideCalls(unfollowed);
    // The calls come first and alone: they need far less of the kernel, and the buffers rest on them.
    if (const Focus calls = focusOnOpenCases(false); !calls.empty()) search(calls);
    if (const Focus buffers = focusOnOpenCases(true); !buffers.empty()) search(buffers);
    for (auto& [subject, each] : cases_)
      if (!each.verdict) each.verdict = {State::Undecided, reasonFor(subject)};
    withdrawProofsThatRestOnBuffers();
    withdrawProofsThatRestOnBarriers();
    if (file_.explains) addExplanations();
    for (const auto& [subject, each] : cases_) {
      using enum Patience::Failure;
      if (each.verdict->state != State::Proved)
        file_.patience.note(useOf(subject), each.verdict->state == State::Refuted ? Refuted
                                            : each.wasTooHard                     ? TooHard
                                                                                  : Undecided);
      for (const Site& site : each.sites) file_.report.add(site, *each.verdict);
    }
    nameAssumptions();
    addNotes();
  }

 private:
  struct Case {
    std::vector<Site> sites;
    std::optional<Verdict> verdict;
    std::string doubt;
    bool wasTooHard = false;
    bool isBlamed = false;     ///< A call is undecided because this buffer is, so the buffer keeps its own reason.
    bool trustsIndex = false;  ///< Some index into the buffer is taken to stay inside it.
  };

  Narrator narrator() { return {file_.code, launch_, model_, proof_.uniformity(Scope::Block)}; }
  bool isOpen(Subject subject) { return !cases_[subject].verdict; }

  Patience::Use useOf(Subject subject) {
    const auto* call = llvm::dyn_cast<Instruction>(subject);
    std::vector<Location> places =
        call ? SourceMap(file_.code.userFiles).chain(*call) : std::vector{cases_[subject].sites[0].at};
    if (const llvm::DISubprogram* kernel = launch_.kernel->getSubprogram())
      places.push_back({kernel->getFilename().str(), kernel->getLine()});
    return {std::move(places), model_.instance.constantBlock()};
  }

  void collectCalls() {
    for (const SyncOp& op : model_.syncOps) {
      Case& each = cases_[op.call];
      if (const std::optional<Site> site = file_.sites.siteOf(op)) each.sites.push_back(*site);
      if (proof_.isProved(op.call)) each.verdict = {State::Proved};
    }
  }

  void collectBuffers() {
    for (unsigned object = 0; object < model_.objects.size(); ++object) {
      if (model_.objects[object].space != Objects::Space::Shared) continue;
      std::vector<Site> sites = file_.sites.sitesOf(model_, object);
      if (!sites.empty()) cases_[subjectOf(model_, object)] = {std::move(sites)};
    }
  }

  void undecide(const Unfollowed& unfollowed) {
    for (const auto& [site, reason] : unfollowed.sites) file_.report.add(site, {State::Undecided, reason});
    for (auto& [subject, each] : cases_) {
      std::string reason = unfollowed.everything;
      if (!llvm::isa<Instruction>(subject)) {
        if (reason.empty()) reason = unfollowed.buffers.lookup(model_.objects.targets(subject)[0]);
        for (const Site& site : each.sites)
          if (const auto used = unfollowed.sites.find(site); used != unfollowed.sites.end()) reason = used->second;
      }
      if (!reason.empty()) each.verdict = {State::Undecided, std::move(reason)};
    }
  }

  /// Those that are no `SyncOp`: they take a whole grid or warpgroup, or do not say whom they take.
  void checkWideCalls(const Unfollowed& unfollowed) {
    const auto judge = [&](const Instruction* call, SiteKind kind, Verdict verdict) {
      if (const std::optional<Location> at = narrator().sources().locate(*call))
        file_.report.add({kind, *at}, std::move(verdict));
    };
    for (const Instruction* call : unfollowed.masklessCalls) judge(call, SiteKind::WarpCall, {State::Refuted});
    if (!unfollowed.masklessCalls.empty()) report(masklessCalls(narrator(), unfollowed.masklessCalls), {});

    const auto unproved = llvm::filter_to_vector(model_.gridBarriers,
                                                 [&](const Instruction* call) { return !proof_.isMadeByGrid(call); });
    for (const Instruction* call : unproved)
      judge(call, SiteKind::Barrier, {State::Undecided, "the blocks of the grid were not proved to reach it together"});
    if (!unfollowed.everything.empty()) return;
    for (const auto& [calls, kind] : {std::pair(llvm::ArrayRef(unproved), SiteKind::Barrier),
                                      {llvm::ArrayRef(unfollowed.warpgroupCalls), SiteKind::WarpCall}}) {
      if (calls.empty()) continue;
      std::vector<Absence> absences = callTheRoll(model_, file_.solver, proof_.uniformity(Scope::Block), calls);
      std::erase_if(absences, [](const Absence& each) { return each.needs.isLost; });
      for (const Absence& each : absences) judge(each.call, kind, {State::Refuted});
      if (!absences.empty()) report(absence(narrator(), absences), absences.front().needs);
    }
  }

  Focus focusOnOpenCases(bool onBuffers) {
    Focus focus;
    bool isWorthIt = false;
    for (const auto& [subject, each] : cases_) {
      const auto* call = llvm::dyn_cast<Instruction>(subject);
      const bool isFresh = !each.verdict && onBuffers == !call && !file_.patience.hasRunOut(useOf(subject));
      isWorthIt |= isFresh;
      if (!call && isFresh) focus.buffers.insert(model_.objects.targets(subject)[0]);
      // A call that may go wrong is watched even for the buffers' sake, since their faults after it are knock-on ones.
      if (!call || (each.verdict && each.verdict->state == State::Proved)) continue;
      if (!proof_.isMet(call) && (!onBuffers || syncOpOf(*call)->ordersMemory())) focus.unmet.insert(call);
      if (syncOpOf(*call)->needsLanes() && !onBuffers) focus.unsourced.insert(call);
    }
    return isWorthIt ? focus : Focus();
  }

  void search(const Focus& focus) {
    constexpr unsigned kMaxLeads = 3;
    const Uniformity& uniformity = proof_.uniformity(Scope::Block);
    if (!shapes_) shapes_ = possibleShapes(model_, file_.solver);
    const std::vector<Shape>& shapes = *shapes_;
    Simulator simulator(model_, uniformity, focus);
    BlockProof blockProof(model_, file_.solver, simulator, shapes);
    Bounds bounds(model_, file_.solver, simulator, blockProof);
    for (const auto& [access, overruns] : blockProof.overruns()) {
      if (!blockProof.obstacle(overruns.subject).empty()) continue;
      if (bounds.dutyOf(*access) == Bounds::Duty::Assumed)
        cases_[overruns.subject].trustsIndex = true;
      else
        blockProof.demandInside(*access);
    }
    std::vector<Subject> open;
    for (auto& [subject, each] : cases_) {
      const bool isInFocus = llvm::isa<Instruction>(subject)
                                 ? focus.buffers.empty()
                                 : focus.buffers.contains(model_.objects.targets(subject)[0]);
      if (each.verdict || !isInFocus) continue;
      each.trustsIndex |= blockProof.trustsData(subject);
      if (blockProof.isClear(subject))
        each.verdict = {State::Proved};
      else
        open.push_back(subject);
    }
    for (const Hazard& note : blockProof.notes()) file_.report.add(sameValueWrite(narrator(), note));
    if (open.empty()) return;

    Refuter refuter(model_, file_.solver, simulator, uniformity, bounds, shapes);
    const auto isSettled = [&](Subject subject) { return refuter.hasRefuted(subject) || !isOpen(subject); };
    unsigned leads = 0;
    for (const Subject subject : open) {
      const Lead* lead = proof_.lead(llvm::dyn_cast<Instruction>(subject));
      if (lead && !isSettled(subject) && leads++ < kMaxLeads) refuter.follow(*lead);
    }
    refuter.explore(blockProof.troubledShape(),
                    [&] { return llvm::all_of(open, [&](Subject subject) { return refuter.isExhausted(subject); }); });
    for (const Subject subject : open) {
      if (isSettled(subject)) continue;
      Lead lead;
      Answer answer = blockProof.weigh(subject);
      lead.model = std::move(answer.model);
      cases_[subject].wasTooHard = answer.kind == Answer::Unknown && !llvm::isa<Instruction>(subject);
      if (answer.isImpossible()) cases_[subject].verdict = {State::Proved};
      if (answer.isPossible() && leads++ < 2 * kMaxLeads) refuter.follow(lead);
      cases_[subject].doubt = !refuter.doubt(subject).empty()         ? refuter.doubt(subject)
                              : !blockProof.obstacle(subject).empty() ? blockProof.obstacle(subject)
                              : answer.kind == Answer::Unknown        ? "the solver reached its limit"
                                                                      : "";
    }
    reportFaults(refuter);
  }

  void reportFaults(Refuter& refuter) {
    for (const std::vector<const Refutation*>& cause : groupByCause(narrator(), refuter.refutations())) {
      const Precondition needs = refuter.preconditionOf(*cause[0]);
      const Verdict verdict =
          needs.isLost
              ? Verdict{State::Undecided, "it has a fault " + needs.text +
                                              ", and the launch could not be followed far enough to rule that out"}
              : Verdict{State::Refuted};
      for (const Refutation* each : cause)
        if (std::optional<Verdict>& known = cases_[each->hazard.subject].verdict;
            !known || known->state < verdict.state)
          known = verdict;
      if (needs.isLost || cases_[cause[0]->hazard.subject].sites.empty()) continue;
      report(explain(narrator(), cause), needs);
    }
  }

  void report(Finding finding, const Precondition& needs) {
    finding.function = kernelName(*launch_.kernel);
    if (!needs.text.empty()) {
      finding.level = Level::Warning;
      finding.message += " " + needs.text;
    }
    file_.report.add(std::move(finding));
  }

  std::string reasonFor(Subject subject) {
    const auto* call = llvm::dyn_cast<Instruction>(subject);
    const std::string& doubt = cases_[subject].doubt;
    if (!call) return doubt.empty() ? "no proof was found for every input, and no input was found that fails" : doubt;
    const SyncOp op = *syncOpOf(*call);
    llvm::SmallVector<const llvm::Value*> deciders{op.mask, op.lane};
    for (const Uniformity::Parting parting : proof_.uniformity(scopeOf(op)).partings(call->getParent()))
      deciders.push_back(conditionOf(parting.branch));
    for (const llvm::Value* part : dependenciesOf(deciders)) {
      const auto* source = llvm::dyn_cast<Instruction>(part);
      if (!source || threadIndexAxis(*source) || blockIndexAxis(*source)) continue;
      if (const std::optional<std::string> what = describeOpaqueCall(*source))
        return "it depends on the result of " + *what;
    }
    const auto mayChange = [&](const llvm::Value* part) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(part);
      return load && proof_.uniformity(scopeOf(op)).isUniform(load->getPointerOperand()) &&
             model_.globalWrites->mayChange(*load);
    };
    if (llvm::any_of(dependenciesOf(deciders), mayChange))
      return "it depends on global memory that the kernel may write while other threads still read it";
    if (proof_.hitLimit(call)) return "the solver reached its limit";
    if (op.isNamed() && !doubt.empty()) return doubt;
    return proof_.isMet(call)
               ? "its source lane was not proved to take part, and no input was found on which a missing lane's value "
                 "is used"
               : "its threads were not proved to reach it together, and no input was found on which they do not";
  }

  /// A call's proof takes for granted that the threads agree on what they load from shared memory, barring a race.
  void withdrawProofsThatRestOnBuffers() {
    llvm::DenseMap<const llvm::Value*, Subject> racy;
    for (const auto& [subject, each] : cases_) {
      if (llvm::isa<Instruction>(subject) || each.verdict->state == State::Proved) continue;
      const llvm::ArrayRef<const Instruction*> accesses = model_.accessesTo(model_.objects.targets(subject)[0]);
      for (const Instruction* load : accesses) {
        const auto mayRace = [&](const Instruction* store) {
          return store->mayWriteToMemory() && model_.intervals.share(*load, *store, Intervals::Between::BlockBarriers);
        };
        if (llvm::isa<llvm::LoadInst>(load) && proof_.uniformity(Scope::Warp).isUniform(load) &&
            llvm::any_of(accesses, mayRace))
          racy[load] = subject;
      }
    }
    if (racy.empty()) return;
    for (const SyncOp& op : model_.syncOps) {
      Verdict& verdict = *cases_[op.call].verdict;
      if (verdict.state != State::Proved) continue;
      for (const llvm::Value* part : decidersOf(op.call->getParent(), {op.mask, op.id}, model_.flow)) {
        if (!racy.contains(part) || !proof_.uniformity(scopeOf(op)).isUniform(part)) continue;
        verdict = {State::Undecided, "it depends on a value from a shared buffer that is not proved free of races"};
        cases_[racy[part]].isBlamed = true;
      }
    }
  }

  /// A buffer's proof takes for granted that the barriers hold.
  void withdrawProofsThatRestOnBarriers() {
    if (llvm::all_of(model_.syncOps, [&](const SyncOp& op) {
          return !op.ordersMemory() || cases_[op.call].verdict->state == State::Proved;
        }))
      return;
    for (auto& [subject, each] : cases_)
      if (!llvm::isa<Instruction>(subject) && each.verdict->state != State::Refuted && !each.isBlamed)
        each.verdict = {State::Undecided, "it rests on a barrier that is not proved"};
  }

  void nameAssumptions() {
    const auto trustsIndex = [](const Case& each) { return each.trustsIndex && each.verdict->state == State::Proved; };
    if (llvm::any_of(llvm::make_second_range(cases_), trustsIndex))
      file_.report.assumptions.insert(
          "A shared index that comes from data, or that only some values of an open size take outside its buffer, is "
          "taken to stay inside; `warpsafe run` checks real inputs.");
    llvm::SmallVector<const llvm::Value*> conditions;
    for (const SyncOp& op : model_.syncOps)
      for (const llvm::BasicBlock* above = op.call->getParent(); above; above = model_.flow.dominator(above))
        conditions.push_back(conditionOf(above));
    if (llvm::any_of(dependenciesOf(conditions),
                     [&](const llvm::Value* part) { return model_.globalWrites->assumedApart(part); }))
      file_.report.assumptions.insert("Pointers that no launch in sight ties together are taken not to overlap.");
  }

  void addExplanations() {
    const Narrator teller = narrator();
    Explainer explainer(teller, proof_);
    explainer.markLines(file_.report);
    for (auto& [subject, each] : cases_)
      if (each.verdict->state == State::Proved) each.verdict->reason = explainer.whyProved(subject);
  }

  void addNotes() {
    const auto barriers =
        llvm::to_vector(llvm::make_filter_range(model_.syncOps, [](const SyncOp& op) { return op.isBarrier(); }));
    if (barriers.empty()) return;
    for (Finding& note : earlyExits(narrator(), proof_)) file_.report.add(std::move(note));
    const bool allHold =
        llvm::all_of(barriers, [&](const SyncOp& op) { return cases_[op.call].verdict->state == State::Proved; });
    const auto idle = allHold ? idleBarriers(model_) : llvm::DenseSet<const Instruction*>();
    for (const SyncOp& op : barriers)
      for (const Site& site : cases_[op.call].sites)
        file_.isIdle.try_emplace(site.at, true).first->second &= idle.contains(op.call);
  }

  FileCheck& file_;
  const Launch& launch_;
  KernelModel& model_;
  SyncProof proof_;
  std::optional<std::vector<Shape>> shapes_;
  llvm::MapVector<Subject, Case> cases_;
};

}  // namespace

void checkInstance(FileCheck& file, const Launch& launch, KernelModel& model) {
  InstanceCheck(file, launch, model).run();
}

}  // namespace warpsafe
