#include "kernel/ptx/effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "kernel/ptx/parser.h"

namespace warpsafe::ptx {
namespace {

using llvm::StringRef;

/// By the first parts of a name. The longest entry that fits decides.
const llvm::StringMap<Effect>& effects() {
  static const llvm::StringMap<Effect> table = [] {
    llvm::StringMap<Effect> all;
    const auto add = [&](Effect effect, StringRef names) {
      for (const StringRef name : llvm::split(names, ' ')) all[name] = effect;
    };
    add(Effect::Computes,
        "abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div dp2a dp4a ex2 fma "
        "fns getctarank isspacep istypep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt rcp rem "
        "rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh testp xor "
        "vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 "
        "vset4 vshl vshr vsub vsub2 vsub4");
    add(Effect::Private,
        "activemask applypriority brkpt clusterlaunchcontrol.query discard fence griddepcontrol is.explicit.cluster "
        "ldg ldu membar multimem nanosleep pm pmevent prefetch prefetchu read.ptx.sreg reflect suld suq sured sust "
        "tex texsurf tld4 trap txq cp.async.bulk.commit cp.async.bulk.prefetch cp.async.commit mbarrier.pending");
    add(Effect::Accesses, "atom cp ld mapa red st tensormap mbarrier.init mbarrier.inval");
    add(Effect::Waits, "bar barrier mbarrier clusterlaunchcontrol cp.async.bulk.wait cp.async.mbarrier cp.async.wait");
    add(Effect::WarpCall,
        "bar.warp elect match redux shfl.sync vote.sync vote.all.sync vote.any.sync vote.ballot.sync vote.uni.sync");
    add(Effect::Maskless, "shfl vote");
    add(Effect::Matrix, "ldmatrix mma movmatrix stmatrix wmma");
    add(Effect::Warpgroup, "setmaxnreg wgmma");
    add(Effect::GroupMatrix, "wgmma.mma");
    add(Effect::TensorMemory, "tcgen05");
    add(Effect::Jumps, "bra");
    add(Effect::Leaves, "brx call exit ret");
    return all;
  }();
  return table;
}

}  // namespace

Effect effectOf(StringRef name) {
  // Labels and directives are no instructions.
  if (name.empty() || name.starts_with(".")) return Effect::Computes;
  // An intrinsic spells `wait_group` as `wait.group`.
  std::string dotted = name.str();
  llvm::replace(dotted, '_', '.');
  // PTX lets `.sync` stand anywhere among the modifiers.
  const bool hasMask = StringRef(dotted).contains(".sync");
  for (StringRef start = dotted;; start = start.rsplit('.').first) {
    if (const auto found = effects().find(start); found != effects().end())
      return found->second == Effect::Maskless && hasMask ? Effect::WarpCall : found->second;
    if (!start.contains('.')) return Effect::Unknown;
  }
}

bool onlyComputes(StringRef text) {
  // The same few texts are asked about for every use in every pass.
  thread_local llvm::StringMap<bool> answers;
  const auto [answer, fresh] = answers.try_emplace(text);
  if (!fresh) return answer->second;
  const auto computes = [](const Statement& statement) {
    // A name is a variable's address or a special register. Of those, only `%envreg` is fixed for the launch.
    const auto mayDiffer = [](const Operand& each) {
      return each.kind == Operand::Name && !StringRef(each.name).starts_with("%envreg");
    };
    return statement.opcode.empty() ||
           (effectOf(statement.mnemonic) == Effect::Computes && llvm::none_of(statement.operands, mayDiffer));
  };
  return answer->second = llvm::all_of(parse(text).statements, computes);
}

}  // namespace warpsafe::ptx
