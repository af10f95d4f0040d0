//! The instruction set, and the one table of its effects.

use super::cond::{Cond, IntOp};
use super::effects::{Effects, Kind};
use super::heap::Heap;
use super::helper::Helper;
use super::symbol::SymbolId;

/// The kind of register that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathOp {
    Sqrt,
    Abs,
    Floor,
    Ceil,
}

/// Narrow loads are zero-extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Bits32,
    Word,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub width: Width,
    pub offset: i32,
    pub heap: Heap,
}

/// A condition on two arguments. With `memory`, the first is the base of a load that gives the real one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub cond: Cond,
    pub memory: Option<Access>,
}

impl From<Cond> for Test {
    fn from(cond: Cond) -> Self {
        Self { cond, memory: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Int,
    /// An integer, where the array is likely to be a hash table.
    Hashed,
    /// A string that is taken as it is.
    Name,
    /// A string that may be written like an integer.
    Text,
}

/// What a release must do when the count does not reach zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Survivor {
    Ignore,
    /// Tell the cycle collector.
    Root,
    /// Likewise, looking through a reference.
    RootThroughReference,
}

/// A flag says that the frame has all its arguments, with the types that they must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The function whose entry opline is the second argument.
    Known(bool),
    /// The native code that starts at the second argument.
    Compiled(bool),
    /// This region's.
    Own(bool),
    /// Whatever the frame names.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Constants belong to no block: each use emits its own.
    Const(i64),
    FloatConst(u64),
    /// Where something is, which only the back end asks.
    Address(SymbolId),
    /// The innermost VM frame that exists.
    Frame,
    Param(Bank),
    /// Puts its argument in a register of its own.
    Copy(Bank),

    Int(IntOp),
    /// Exits on overflow.
    Checked(IntOp),
    Float(FloatOp),
    Math(MathOp),
    IntToFloat,
    /// Gives `i64::MIN` for whatever does not fit.
    Truncate,
    FloatBits,
    FloatFromBits,
    /// `base + (index << shift)`.
    Element(u8),
    /// 1 or 0.
    Test(Test),
    /// The third argument if the test holds, else the fourth.
    Select(Cond),

    Load(Access),
    Store(Access),
    /// Loads the word at an offset from the first argument, or if that is zero calls the helper with both arguments.
    Cached(Helper, i32),
    /// The helper's answer for a class, a name and a scope, remembered for the request.
    Memo(Helper),
    /// The address of an array's element, or of an undefined value.
    Find(KeyKind),
    Call(Helper),

    /// These take a payload and a tag, and do nothing if the tag is not counted.
    AddRef,
    ReleaseString,
    /// Exits rather than run PHP code.
    Release(Survivor),
    /// May run destructors, so the VM's state must be in place.
    ReleaseInPlace(Survivor),

    /// Exits unless the test holds.
    Guard(Test),
    /// Exits if an interrupt is pending, or if the region has become very hot.
    Poll,
    /// Releases the variable at this offset of a frame that is being left. Clobbers what a C call does.
    ReleaseVariable(i32),
    /// Leaves for the interpreter if an exception is pending.
    CheckException,
    /// Calls a handler on an opline, and gives the opline that follows.
    Handler,
    /// Likewise, but leaves for the interpreter unless that is this many oplines on.
    Step(u32),

    /// Takes a size (or a function that is not constant), the call's flags and its opline, and gives the new frame.
    PushFrame,
    PopFrame,
    SetFrame,
    /// Runs a frame that has its arguments, its caller and the place for its result. Clobbers every register.
    CallPhp(Callee),
    /// Likewise for a builtin, with that place as the second argument. A third is a helper that runs in the
    /// place of the builtin's own code. Leaves on an exception or an interrupt.
    CallBuiltin,
    /// Calls a builtin's C function on the thread's `BuiltinFrame` and `BuiltinResult`. No PHP code runs.
    CallQuietly,
    /// Where the interpreter, and callers that have checked the arguments, come in.
    Body,

    Jump,
    Branch(Test),
    Exit,
    /// Hands the opline in its argument to the interpreter.
    Dispatch,
    /// Frees the frame and returns. The flag says that releasing its variables may have thrown.
    Return(bool),
    /// Returns after a handler has freed the frame, and given this opline.
    Returned,
}

impl Op {
    #[inline]
    pub fn effects(self) -> Effects {
        use Kind::{Check, Effect, Pure};
        let (none, all) = (Heap::NONE, Heap::ALL);
        let loaded = |access: Access| access.heap | Heap::NEW;
        let tested = |test: Test| test.memory.map_or(none, loaded);
        let (reads, writes, kind) = match self {
            Self::Const(_) | Self::FloatConst(_) | Self::Address(_) | Self::Frame => (none, none, Pure),
            Self::Param(_) | Self::Copy(_) => (none, none, Pure),
            Self::Int(_) | Self::Float(_) | Self::Math(_) | Self::Element(_) | Self::Select(_) => (none, none, Pure),
            Self::IntToFloat | Self::Truncate | Self::FloatBits | Self::FloatFromBits => (none, none, Pure),
            Self::Test(test) => (tested(test), none, Pure),
            Self::Checked(_) => (none, none, Check),
            Self::Guard(test) => (tested(test), none, Check),
            Self::Load(access) => (loaded(access), none, Pure),
            Self::Store(access) => (none, access.heap, Effect),
            Self::Find(_) => (Heap::ARRAY | Heap::NEW, none, Pure),
            Self::Cached(helper, _) | Self::Memo(helper) | Self::Call(helper) => return helper.effects(),
            Self::AddRef | Self::ReleaseString => (Heap::REFCOUNT | Heap::NEW, Heap::REFCOUNT, Effect),
            // What it frees, nothing reads again. It goes through the whole value to do so.
            Self::Release(_) => (Heap::VALUES, Heap::REFCOUNT, Effect),
            Self::CallQuietly => {
                (Heap::VALUES | Heap::SCRATCH | Heap::WHEREABOUTS, Heap::REFCOUNT | Heap::SCRATCH | Heap::NEW, Effect)
            }
            Self::ReleaseInPlace(_) | Self::ReleaseVariable(_) | Self::Handler | Self::Step(_) | Self::CallBuiltin => {
                (all, Heap::PROGRAM, Effect)
            }
            Self::PushFrame => (Heap::VOLATILE, Heap::VOLATILE | Heap::WHEREABOUTS | Heap::NEW, Effect),
            Self::PopFrame | Self::CheckException => (Heap::VOLATILE | Heap::NEW, Heap::VOLATILE, Effect),
            Self::SetFrame => (none, Heap::FRAME | Heap::SLOT.with_tags() | Heap::WHEREABOUTS, Effect),
            Self::CallPhp(_) | Self::Body => (all, all, Effect),
            Self::Branch(test) => (tested(test), none, Effect),
            Self::Poll => (Heap::VOLATILE, none, Effect),
            Self::Jump => (none, none, Effect),
            Self::Exit | Self::Dispatch | Self::Return(_) | Self::Returned => (all, none, Effect),
        };
        Effects { reads, writes, kind }
    }

    /// Whether it can leave for the interpreter through a snapshot. Beyond its own effects, it then reads everything.
    #[inline]
    pub fn has_snapshot(self) -> bool {
        matches!(self, Self::Guard(_) | Self::Poll | Self::Checked(_) | Self::Release(_) | Self::Exit)
    }

    /// Whether other PHP code can run during it, and see the frames as they are.
    #[inline]
    pub fn runs_php(self) -> bool {
        !matches!(self, Self::Body) && self.effects().writes.contains(Heap::PROGRAM)
    }

    /// Where its result goes, if it has one.
    #[inline]
    pub fn bank(self) -> Option<Bank> {
        match self {
            Self::Param(bank) | Self::Copy(bank) => Some(bank),
            Self::FloatConst(_) | Self::Float(_) | Self::Math(_) | Self::IntToFloat | Self::FloatFromBits => {
                Some(Bank::Float)
            }
            Self::Load(Access { width: Width::Float, .. }) => Some(Bank::Float),
            Self::Guard(_) => None,
            Self::Call(_) | Self::Handler | Self::PushFrame => Some(Bank::Int),
            _ => (self.effects().kind != Kind::Effect).then_some(Bank::Int),
        }
    }

    /// Whether it needs no register and no place in a block.
    #[inline]
    pub fn is_blockless(self) -> bool {
        matches!(self, Self::Const(_) | Self::FloatConst(_) | Self::Address(_) | Self::Frame)
    }
}
