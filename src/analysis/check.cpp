#include "analysis/check.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/GlobPattern.h>

#include "analysis/instance_check.h"
#include "analysis/launch_check.h"
#include "analysis/rules/notes.h"
#include "analysis/unlaunched.h"
#include "kernel/flatten.h"
#include "kernel/library_waits.h"
#include "kernel/matrix_ops.h"
#include "kernel/traps.h"

namespace warpsafe {
namespace {

/// Nothing is known of who reaches the lines that the analysis does not follow.
void markUnfollowedLines(FileCheck& file, const llvm::Function& body, bool isReducible) {
  const SourceMap sources(file.code.userFiles);
  const auto mark = [&](const llvm::Instruction& instruction) {
    for (const Location& at : sources.chain(instruction))
      file.report.add({at.file, at.line}, {Reach::Thread, isReducible ? "it lies behind a call that is not followed"
                                                                      : "a `goto` jumps into a loop"});
  };
  for (const llvm::Instruction& instruction : instructions(body)) {
    if (!isReducible) mark(instruction);
    file.sites.forEachHiddenInstruction(instruction, mark);
  }
}

void nameAssumptions(Report& report, const Instance& instance) {
  if (instance.assumesWholeWarps)
    report.assumptions.insert(
        "Where the source leaves a block's size open, it is taken to be whole warps; `--block` gives a shape.");
  if (instance.assumesFlatDimensions)
    report.assumptions.insert(
        "Where no launch gives a block's shape, it is taken to have a size of 1 in each dimension that the kernel "
        "never reads.");
}

/// Returns whether the kernel can run to its end under this launch.
bool checkLaunch(FileCheck& file, const Launch& launch, const ShapeDefaults& defaults) {
  file.solver.forgetEffort();
  const Instance instance = instantiate(launch, defaults);
  std::optional<Flow> flow;
  std::optional<KernelModel> model;
  const bool runs = instance.shapeCall && !TrapFinder().alwaysTraps(*instance.body);
  if (runs && flow.emplace(*instance.body).isReducible()) model.emplace(instance, *flow, file.solver);
  if (flow && file.explains) markUnfollowedLines(file, *instance.body, model.has_value());
  if (flow && !model) {
    file.sites.forEachSite(*instance.body, [&](const Site& site) {
      file.report.add(site, {State::Undecided, "a `goto` jumps into a loop"});
    });
    return true;
  }
  if (!model || file.solver.check(model->terms, {}, model->facts).isImpossible()) {
    // What the program says comes before what is assumed of it.
    return instance.assumesWholeWarps &&
           checkLaunch(file, launch, {defaults.block, /*wholeWarps=*/false, defaults.implied});
  }
  nameAssumptions(file.report, instance);
  checkInstance(file, launch, *model);
  return true;
}

ShapeClues shapeCluesOf(FileCheck& file, const Launch& open) {
  const Instance instance = instantiate(open, {});
  if (!instance.shapeCall) return {};
  const Flow flow(*instance.body);
  return flow.isReducible() ? shapeCluesIn(*open.kernel, KernelModel(instance, flow, file.solver)) : ShapeClues();
}

/// Returns whether the kernel can run to its end.
bool checkWithoutLaunch(FileCheck& file, llvm::Function& kernel, std::optional<Shape> ofCubTypes) {
  const Launch open = openLaunch(kernel);
  const auto check = [&](const ImpliedShape& shape) {
    Report others = std::exchange(file.report, {});
    const bool runs = checkLaunch(file, open, {.implied = shape});
    Report own = std::exchange(file.report, std::move(others));
    return runs ? std::optional(std::move(own)) : std::nullopt;
  };
  const ShapeClues clues = ofCubTypes ? ShapeClues{.shapes = {{*ofCubTypes}}} : shapeCluesOf(file, open);
  std::optional<Report> report = checkUnlaunched(clues, check);
  if (clues.shapes.size() > 1 || clues.isRow || clues.hasRowsOfLanes) file.patience.discard();
  if (report) file.report.merge(std::move(*report));
  return report.has_value();
}

/// A pattern may give the name with or without its namespace and its template arguments.
std::optional<Shape> defaultBlock(const llvm::Function& kernel, const CheckOptions& options) {
  if (options.kernelBlocks.empty()) return options.block;
  const std::string symbol = kernel.getName().str();
  std::vector<std::string> names = {symbol};
  if (llvm::ItaniumPartialDemangler demangler; !demangler.partialDemangle(symbol.c_str())) {
    for (char* name : {demangler.getFunctionName(nullptr, nullptr), demangler.getFunctionBaseName(nullptr, nullptr)}) {
      if (name) names.insert(names.end(), {name, llvm::StringRef(name).split('<').first.str()});
      std::free(name);
    }
  }
  for (const auto& [pattern, shape] : options.kernelBlocks) {
    const std::optional<llvm::GlobPattern> glob = llvm::expectedToOptional(llvm::GlobPattern::create(pattern));
    if (glob && llvm::any_of(names, [&](const std::string& name) { return glob->match(name); })) return shape;
  }
  return options.block;
}

bool reportIfBad(FileCheck& file, const Launch& launch) {
  std::optional<Finding> finding = checkThatItStarts(launch, file.solver);
  if (!finding) return false;
  finding->function = kernelName(*launch.kernel);
  file.report.add(std::move(*finding));
  return true;
}

/// A kernel that has sites, and what must be read of it before anything is inlined.
struct Candidate {
  llvm::Function* kernel;
  std::vector<Launch> launches;
  std::optional<Shape> ofCubTypes;
};

/// Returns why the kernel never runs to its end; nothing if it does under some launch.
std::optional<std::string> checkKernel(FileCheck& file, const Candidate& candidate, const CheckOptions& options) {
  llvm::Function& kernel = *candidate.kernel;
  const std::optional<Shape> block = defaultBlock(kernel, options);
  if (candidate.launches.empty()) {
    const bool runs =
        block ? checkLaunch(file, openLaunch(kernel), {block}) : checkWithoutLaunch(file, kernel, candidate.ofCubTypes);
    if (runs) return std::nullopt;
    return block ? "its kernel cannot run to its end in a block of the shape that was given" : kAlwaysTraps.str();
  }
  bool anyRuns = false, anyIsBad = false;
  for (const Launch& launch : candidate.launches) {
    if (checkLaunch(file, launch, {block})) {
      anyRuns = true;
    } else {
      anyIsBad |= reportIfBad(file, launch);
    }
  }
  if (anyRuns) return std::nullopt;
  return anyIsBad ? "no launch of its kernel can start"
                  : "each launch of its kernel is unreachable, or ends in a trap or a failed assertion";
}

std::vector<Candidate> findCandidates(FileCheck& file, llvm::Module& module) {
  const SourceMap sources(file.code.userFiles);
  TrapFinder traps;
  std::vector<Candidate> candidates;
  for (llvm::Function& kernel : module) {
    if (!isKernel(kernel)) continue;
    ++file.report.kernels;
    std::vector<Launch> launches;
    llvm::copy_if(file.code.launches, std::back_inserter(launches),
                  [&](const Launch& each) { return each.kernel == &kernel; });
    if (traps.alwaysTraps(kernel)) {
      file.sites.forEachSite(kernel,
                             [&](const Site& site) { file.report.add(site, {State::NeverRun, kAlwaysTraps.str()}); });
    } else if (file.sites.mayHaveSites(kernel) || (file.explains && sources.isUserCode(kernel))) {
      const std::optional<Shape> ofCubTypes = launches.empty() ? shapeOfCubTypes(kernel) : std::nullopt;
      candidates.push_back({&kernel, std::move(launches), ofCubTypes});
    } else {
      for (const Launch& launch : launches) reportIfBad(file, launch);
    }
  }
  std::ranges::sort(candidates, {}, [](const Candidate& each) { return each.kernel->getName(); });
  return candidates;
}

}  // namespace

Report checkDeviceCode(DeviceCode& code, const CheckOptions& options) {
  markMatrixOps(*code.module);
  markLibraryWaits(*code.module);
  FileCheck file(code);
  file.explains = options.explains;
  const SourceMap sources(code.userFiles);
  Flattener flattener(sources);
  for (const Candidate& candidate : findCandidates(file, *code.module)) {
    flattener.flatten(*candidate.kernel);
    const std::optional<std::string> whyNever = checkKernel(file, candidate, options);
    file.patience.commit();
    // Of a kernel that runs, what no launch reaches cannot go wrong.
    file.sites.forEachSite(*candidate.kernel, [&](const Site& site) {
      if (whyNever)
        file.report.add(site, {State::NeverRun, *whyNever});
      else if (site.kind != SiteKind::SharedBuffer)
        file.report.add(site, {State::Proved, options.explains ? "no launch reaches it" : ""});
    });
    candidate.kernel->deleteBody();
  }
  for (const auto& [at, isIdle] : file.isIdle)
    if (isIdle) file.report.add(idleBarrier(at));
  // Under a smaller block, a race between warps shows again within one.
  std::set<Location> blockRaces;
  for (const Finding& finding : file.report.findings)
    if (finding.rule == Rule::SharedRace) blockRaces.insert(finding.cause);
  std::erase_if(file.report.findings,
                [&](const Finding& each) { return each.rule == Rule::WarpRace && blockRaces.contains(each.cause); });
  return std::move(file.report);
}

}  // namespace warpsafe
