//! The instruction set, and the one table of its effects.

use super::{Cond, Heap, Helper};

/// The kind of register that holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo 64.
    Shl,
    Sar,
    /// The divisor is neither 0 nor -1.
    Div,
    Mod,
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
    Half,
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
    /// Likewise for a builtin, with that place as the second argument. Leaves on an exception or an interrupt.
    CallBuiltin,
    /// Calls a builtin's C function on a frame and a result that are not on the VM's stack. No PHP code runs.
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// May be shared and, where unused, dropped.
    Pure,
    /// May be shared, but must run.
    Check,
    Effect,
}

#[derive(Clone, Copy)]
pub struct Effects {
    pub reads: Heap,
    pub writes: Heap,
    pub kind: Kind,
}

impl Op {
    #[inline]
    pub fn effects(self) -> Effects {
        use Kind::{Check, Effect, Pure};
        let read_by = |test: Test| test.memory.map_or(Heap::NONE, |access| access.heap);
        let (reads, writes, kind) = match self {
            Self::Const(_) | Self::FloatConst(_) | Self::Frame | Self::Param(_) | Self::Copy(_) => {
                (Heap::NONE, Heap::NONE, Pure)
            }
            Self::Int(_) | Self::Float(_) | Self::Math(_) | Self::Element(_) | Self::Select(_) => {
                (Heap::NONE, Heap::NONE, Pure)
            }
            Self::IntToFloat | Self::Truncate | Self::FloatBits | Self::FloatFromBits => (Heap::NONE, Heap::NONE, Pure),
            Self::Test(test) => (read_by(test), Heap::NONE, Pure),
            Self::Checked(_) => (Heap::NONE, Heap::NONE, Check),
            Self::Guard(test) => (read_by(test), Heap::NONE, Check),
            Self::Load(access) => (access.heap, Heap::NONE, Pure),
            Self::Store(access) => (Heap::NONE, access.heap, Effect),
            Self::Find(_) => (Heap::ARRAY, Heap::NONE, Pure),
            Self::Cached(helper, _) | Self::Memo(helper) | Self::Call(helper) => return helper.effects(),
            Self::CallQuietly | Self::AddRef | Self::ReleaseString | Self::Release(_) => {
                (Heap::NONE, Heap::REFCOUNT, Effect)
            }
            Self::ReleaseInPlace(_) | Self::ReleaseVariable(_) | Self::Handler | Self::Step(_) | Self::CallBuiltin => {
                (Heap::NONE, Heap::PROGRAM, Effect)
            }
            Self::PushFrame | Self::PopFrame | Self::CheckException => (Heap::NONE, Heap::VOLATILE, Effect),
            Self::SetFrame => (Heap::NONE, Heap::FRAME | Heap::SLOT.with_tags(), Effect),
            Self::CallPhp(_) | Self::Body => (Heap::NONE, Heap::ALL, Effect),
            Self::Branch(test) => (read_by(test), Heap::NONE, Effect),
            Self::Poll | Self::Jump | Self::Exit | Self::Dispatch | Self::Return(_) | Self::Returned => {
                (Heap::NONE, Heap::NONE, Effect)
            }
        };
        Effects { reads, writes, kind }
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
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Const(_) | Self::FloatConst(_) | Self::Frame)
    }
}
