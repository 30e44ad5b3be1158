#include "kernel/instance.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "kernel/device_variables.h"
#include "kernel/exits.h"
#include "kernel/simplify.h"

namespace warpsafe {
namespace {

using llvm::Value;
namespace id = llvm::Intrinsic;
using Registers = std::array<id::ID, 3>;

constexpr Registers kThreadIndex{id::nvvm_read_ptx_sreg_tid_x, id::nvvm_read_ptx_sreg_tid_y,
                                 id::nvvm_read_ptx_sreg_tid_z};
constexpr Registers kBlockIndex{id::nvvm_read_ptx_sreg_ctaid_x, id::nvvm_read_ptx_sreg_ctaid_y,
                                id::nvvm_read_ptx_sreg_ctaid_z};
constexpr Registers kBlockSize{id::nvvm_read_ptx_sreg_ntid_x, id::nvvm_read_ptx_sreg_ntid_y,
                               id::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers kGridSize{id::nvvm_read_ptx_sreg_nctaid_x, id::nvvm_read_ptx_sreg_nctaid_y,
                              id::nvvm_read_ptx_sreg_nctaid_z};

std::optional<unsigned> axisOf(const Value& value, const Registers& registers) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  const auto* found = call ? llvm::find(registers, call->getIntrinsicID()) : registers.end();
  return found == registers.end() ? std::nullopt : std::optional<unsigned>(found - registers.begin());
}

/// Whether the program itself names every value that this can take.
bool isFiniteChoice(const Value* value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 16;
  if (llvm::isa<llvm::Constant>(value)) return true;
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction || depth == kMaxDepth) return false;
  return llvm::all_of(llvm::drop_begin(instruction->operands(), llvm::isa<llvm::SelectInst>(instruction)),
                      [&](const Value* operand) { return isFiniteChoice(operand, depth + 1); });
}

/// The inputs that a value is computed from.
llvm::SmallVector<const llvm::Argument*> inputsOf(const Value* value) {
  llvm::SmallVector<const llvm::Argument*> inputs;
  llvm::SmallSetVector<const Value*, 8> parts;
  parts.insert(value);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (const auto* input = llvm::dyn_cast<llvm::Argument>(parts[index])) inputs.push_back(input);
    if (const auto* step = llvm::dyn_cast<llvm::Instruction>(parts[index])) parts.insert_range(step->operand_values());
  }
  return inputs;
}

/// Whether the program takes a size as it comes, and computes nothing of its own such as `min(n, 256)`.
bool isLeftOpen(const Value* size) {
  while (const auto* cast = llvm::dyn_cast<llvm::CastInst>(size)) size = cast->getOperand(0);
  const auto* input = llvm::dyn_cast<llvm::Argument>(size);
  return input && !isLost(*input);
}

/// Whether the kernel learns of an input by more than its shape, as it does of the `n` in `<<<1, min(n, 256)>>>(n)`.
bool isGivenToKernel(const llvm::Argument& input) {
  return llvm::any_of(input.getParent()->getEntryBlock(), [&](const llvm::Instruction& each) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
    if (!llvm::isa<llvm::StoreInst>(each) && !(call && isKernel(*call->getCalledFunction()))) return false;
    return llvm::any_of(each.operand_values(),
                        [&](const Value* given) { return llvm::is_contained(inputsOf(given), &input); });
  });
}

/// That the size is one which the program leaves open, as `argc > 1 ? atoi(argv[1]) : 70` is when there is an argument.
/// One that it computes from the size of its data is not.
Value* whenLeftOpen(llvm::IRBuilder<>& builder, Value* size) {
  const auto isOfData = [](const llvm::Argument* input) { return isGivenToKernel(*input); };
  auto* choice = llvm::dyn_cast<llvm::SelectInst>(size);
  if (!choice)
    return builder.getInt1(isLeftOpen(size) || (!isFiniteChoice(size) && llvm::none_of(inputsOf(size), isOfData)));
  const auto arm = [&](Value* value) {
    const auto* input = llvm::dyn_cast<llvm::Argument>(value);
    const bool isClamped = input && isOfData(input) && llvm::is_contained(inputsOf(choice->getCondition()), input);
    return isClamped ? builder.getFalse() : whenLeftOpen(builder, value);
  };
  Value *first = arm(choice->getTrueValue()), *second = arm(choice->getFalseValue());
  return first == second ? first : builder.CreateSelect(choice->getCondition(), first, second);
}

bool isWholeWarps(const Value* size) {
  if (const auto* choice = llvm::dyn_cast<llvm::SelectInst>(size))
    return isWholeWarps(choice->getTrueValue()) && isWholeWarps(choice->getFalseValue());
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(size);
  return constant && constant->getZExtValue() % kWarpSize == 0;
}

/// Gives a size of 1 to each dimension that the launch says nothing about and the kernel never reads. Returns whether
/// the block has one.
bool dropUnreadDimensions(llvm::CallBase& shape, const llvm::Function& kernel) {
  std::array<bool, 6> isRead{};
  for (const llvm::Instruction& instruction : instructions(kernel)) {
    for (const auto& [first, registers] :
         {std::pair(0, kGridSize), {0, kBlockIndex}, {3, kBlockSize}, {3, kThreadIndex}})
      if (const std::optional<unsigned> axis = axisOf(instruction, registers)) isRead[first + *axis] = true;
  }
  isRead[3] |= !isRead[4] && !isRead[5];
  bool dropped = false;
  for (unsigned slot = 0; slot < isRead.size(); ++slot) {
    const Value* size = shape.getArgOperand(slot);
    if (isRead[slot] || !isLeftOpen(size) || !size->hasOneUse()) continue;
    shape.setArgOperand(slot, llvm::ConstantInt::get(size->getType(), slot < 3 ? clusterShape(kernel)[slot] : 1));
    dropped |= slot >= 3;
  }
  return dropped;
}

void setBlockSize(llvm::CallBase& shape, unsigned axis, unsigned size) {
  Value* written = shape.getArgOperand(3 + axis);
  Value* constant = llvm::ConstantInt::get(written->getType(), size);
  if (!llvm::isa<llvm::Constant>(written)) written->replaceAllUsesWith(constant);
  shape.setArgOperand(3 + axis, constant);
}

auto blockOf(const llvm::CallBase& shape) { return llvm::make_range(shape.arg_begin() + 3, shape.arg_begin() + 6); }

BlockSize classifyBlock(const llvm::CallBase& shape) {
  if (llvm::all_of(blockOf(shape), [](const Value* size) { return isFiniteChoice(size); })) return BlockSize::Settled;
  const auto isLostSize = [](const Value* size) {
    return !isFiniteChoice(size) &&
           llvm::any_of(inputsOf(size), [](const llvm::Argument* each) { return isLost(*each); });
  };
  return llvm::any_of(blockOf(shape), isLostSize) ? BlockSize::Lost : BlockSize::Open;
}

/// A number of threads settles the size of the one axis that is still open.
void applyImpliedShape(llvm::CallBase& shape, const ImpliedShape& implied) {
  llvm::SmallVector<unsigned> openAxes;
  unsigned known = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (implied.sizes[axis] != 0) setBlockSize(shape, axis, implied.sizes[axis]);
    if (const auto* size = llvm::dyn_cast<llvm::ConstantInt>(shape.getArgOperand(3 + axis)))
      known *= size->getZExtValue();
    else
      openAxes.push_back(axis);
  }
  if (openAxes.size() == 1 && implied.threads >= known) setBlockSize(shape, openAxes[0], implied.threads / known);
}

/// States what CUDA, the kernel's bounds and the defaults say about the shape.
void constrainShape(Instance& instance, llvm::CallBase& shape, const llvm::Function& kernel,
                    const ShapeDefaults& defaults) {
  if (defaults.block && classifyBlock(shape) != BlockSize::Settled)
    for (unsigned axis = 0; axis < 3; ++axis) setBlockSize(shape, axis, (*defaults.block)[axis]);
  instance.blockSize = classifyBlock(shape);
  llvm::IRBuilder<> builder(&shape);
  for (const LaunchLimit& limit : launchLimits(shape, kernel)) builder.CreateAssumption(limit.holds);
  const auto block = [&](unsigned axis) { return shape.getArgOperand(3 + axis); };
  Value* rows = builder.CreateMul(block(1), block(2));
  Value* threads = builder.CreateMul(block(0), rows);
  if (instance.blockSize == BlockSize::Open && defaults.implied.threads != 0)
    builder.CreateAssumption(builder.CreateICmpEQ(threads, builder.getInt32(defaults.implied.threads)));
  Value* isOpen = builder.getFalse();
  if (instance.blockSize == BlockSize::Open && defaults.wholeWarps && !isWholeWarps(block(0)))
    for (Value* size : blockOf(shape)) isOpen = builder.CreateOr(whenLeftOpen(builder, size), isOpen);
  instance.assumesWholeWarps = isOpen != builder.getFalse();
  instance.isWholeWarps = isOpen == builder.getTrue();
  if (instance.assumesWholeWarps)
    builder.CreateAssumption(
        builder.CreateOr(builder.CreateIsNull(builder.CreateAnd(threads, kWarpSize - 1)), builder.CreateNot(isOpen)));
  // The masks change no value. They show which bits are zero, without a solver.
  const bool wholeRows = (instance.isWholeWarps && rows == builder.getInt32(1)) || isWholeWarps(block(0));
  for (unsigned axis = 0; axis < 3; ++axis)
    shape.setArgOperand(3 + axis,
                        builder.CreateAnd(block(axis), 2 * kMaxThreads - (axis == 0 && wholeRows ? kWarpSize : 1)));
}

class RegisterBinder {
 public:
  explicit RegisterBinder(llvm::CallBase& shape) : shape_(shape), builder_(&shape) {}

  void bind(llvm::IntrinsicInst& read) {
    builder_.SetInsertPoint(&read);
    if (Value* value = meaning(read)) {
      read.replaceAllUsesWith(value);
      read.eraseFromParent();
    }
  }

 private:
  /// Reads an index below the size at `slot` of the shape.
  Value* index(id::ID name, unsigned slot) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(shape_.getArgOperand(slot));
    const uint64_t end = size ? std::clamp<uint64_t>(size->getZExtValue(), 1, kShapeLimits[slot]) : kShapeLimits[slot];
    if (end == 1) return builder_.getInt32(0);
    llvm::CallInst* read = builder_.CreateIntrinsic(name, {});
    read->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, end)});
    return read;
  }

  Value* rank() {
    Value* rank = builder_.getInt32(0);
    for (const unsigned axis : {2, 1, 0})
      rank = builder_.CreateAdd(builder_.CreateMul(rank, shape_.getArgOperand(3 + axis)),
                                index(kThreadIndex[axis], 3 + axis));
    return rank;
  }

  Value* lane() { return builder_.CreateAnd(rank(), kWarpSize - 1); }
  Value* shiftedToLane(int bits) { return builder_.CreateShl(builder_.getInt32(bits), lane()); }

  Value* meaning(const llvm::IntrinsicInst& read) {
    if (const auto axis = axisOf(read, kGridSize)) return shape_.getArgOperand(*axis);
    if (const auto axis = axisOf(read, kBlockSize)) return shape_.getArgOperand(3 + *axis);
    if (const auto axis = axisOf(read, kBlockIndex)) return index(kBlockIndex[*axis], *axis);
    if (const auto axis = axisOf(read, kThreadIndex)) return index(kThreadIndex[*axis], 3 + *axis);
    switch (read.getIntrinsicID()) {
      case id::nvvm_read_ptx_sreg_warpsize:
        return builder_.getInt32(kWarpSize);
      case id::nvvm_read_ptx_sreg_laneid:
        return lane();
      case id::nvvm_read_ptx_sreg_lanemask_eq:
        return shiftedToLane(1);
      case id::nvvm_read_ptx_sreg_lanemask_ge:
        return shiftedToLane(-1);
      case id::nvvm_read_ptx_sreg_lanemask_gt:
        return shiftedToLane(-2);
      case id::nvvm_read_ptx_sreg_lanemask_lt:
        return builder_.CreateNot(shiftedToLane(-1));
      case id::nvvm_read_ptx_sreg_lanemask_le:
        return builder_.CreateNot(shiftedToLane(-2));
      default:
        return nullptr;
    }
  }

  llvm::CallBase& shape_;
  llvm::IRBuilder<> builder_;
};

/// States that `blockIdx * size + threadIdx` fits an `int` wherever the kernel divides or compares it as one.
void assumeIndicesFit(llvm::Function& body) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction& sum : instructions(body)) {
    Value *left = nullptr, *right = nullptr, *thread = nullptr;
    if (!match(&sum, m_c_Add(m_Mul(m_Value(left), m_Value(right)), m_Value(thread))) || !threadIndexAxis(*thread))
      continue;
    if (!blockIndexAxis(*left)) std::swap(left, right);
    const bool isSize = match(right, m_SpecificInt_ICMP(llvm::ICmpInst::ICMP_ULE, llvm::APInt(32, 1 << 16))) ||
                        match(right, m_And(m_Value(), m_NonNegative()));
    const auto isSigned = [](const llvm::User* user) {
      const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(user);
      return compare ? compare->isSigned()
                     : llvm::is_contained({llvm::Instruction::SDiv, llvm::Instruction::SRem},
                                          llvm::Operator::getOpcode(user));
    };
    if (!blockIndexAxis(*left) || !isSize || llvm::none_of(sum.users(), isSigned)) continue;
    llvm::IRBuilder<> builder(sum.getNextNode());
    builder.CreateAssumption(builder.CreateIsNotNeg(&sum));
  }
}

llvm::CallBase& callTo(llvm::Function& function, llvm::StringRef name) {
  return llvm::cast<llvm::CallBase>(*llvm::find_if(function.getEntryBlock(), [&](llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call && call->getCalledOperand()->getName() == name;
  }));
}

}  // namespace

bool isLost(const llvm::Argument& input) {
  return input.getParent()->getAttributes().hasParamAttr(input.getArgNo(), kLostAttribute);
}

std::optional<unsigned> threadIndexAxis(const Value& value) { return axisOf(value, kThreadIndex); }
std::optional<unsigned> blockIndexAxis(const Value& value) { return axisOf(value, kBlockIndex); }

const Value* Instance::sharedBytes() const {
  const Value* bytes = shapeCall->getArgOperand(6);
  return llvm::PatternMatch::match(bytes, llvm::PatternMatch::m_SpecificInt(kAnySharedBytes)) ? nullptr : bytes;
}

std::optional<Shape> Instance::constantBlock() const {
  Shape shape{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(block(axis));
    if (!size) return std::nullopt;
    shape[axis] = size->getZExtValue();
  }
  return shape;
}

Instance instantiateHost(const Launch& launch, std::vector<LaunchLimit>& limits) {
  llvm::ValueToValueMapTy copies;
  Instance instance{.body{llvm::CloneFunction(launch.setup, copies)}, .runsKernel = false};
  llvm::CallBase& shape = callTo(*instance.body, kShapeMarker);
  callTo(*instance.body, launch.kernel->getName()).eraseFromParent();
  limits = launchLimits(shape, *launch.kernel);
  instance.shapeCall = &shape;
  return instance;
}

Instance instantiate(const Launch& launch, const ShapeDefaults& defaults) {
  llvm::ValueToValueMapTy copies;
  Instance instance{.body{llvm::CloneFunction(launch.setup, copies)}};
  llvm::Function& body = *instance.body;
  llvm::CallBase& shape = callTo(body, kShapeMarker);
  shape.moveBefore(callTo(body, launch.kernel->getName()).getIterator());
  instance.assumesFlatDimensions = dropUnreadDimensions(shape, *launch.kernel) && !defaults.block;
  applyImpliedShape(shape, defaults.implied);
  for (unsigned axis = 0; axis < 3; ++axis) instance.blockAsWritten[axis] = shape.getArgOperand(3 + axis);
  constrainShape(instance, shape, *launch.kernel, defaults);

  llvm::InlineFunctionInfo info;
  llvm::InlineFunction(callTo(body, launch.kernel->getName()), info, false, nullptr, /*InsertLifetime=*/false);
  RegisterBinder binder(shape);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(body)))
    if (auto* read = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction); read && read->arg_empty()) binder.bind(*read);

  const llvm::WeakVH survivor(&shape);
  dropInnerReturnMarkers(body);
  simplify(body);
  resolveReturnMarkers(body);
  assumeIndicesFit(body);
  bindDeviceVariables(instance);
  instance.shapeCall = llvm::cast_or_null<llvm::CallBase>(survivor);
  return instance;
}

}  // namespace warpsafe
