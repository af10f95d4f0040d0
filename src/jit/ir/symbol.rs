//! What the IR has in the place of addresses. Only the back end asks where a symbol is.

use super::helper::Helper;
use super::routine::{Routine, Saved};
use super::service::CFunction;
use crate::ffi::{Callable, Class, OpArray, Str, Zval};
use cranelift_entity::entity_impl;
use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::mem::{Discriminant, discriminant};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "a");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnginePart {
    /// The executor's globals.
    Globals,
    /// In a thread-safe build: points to the block that holds a thread's globals. It counts from the thread pointer.
    ThreadBlock,
    /// Likewise: among those globals, points to the thread's data.
    ThreadData,
    /// Points to the request's table of run-time caches and static variables.
    RequestTable,
    /// The opline that makes the interpreter return to its C caller.
    Halt,
    EmptyArray,
    EmptyString,
    /// The interned string of each byte.
    SingleByteStrings,
    /// The C function that calls the `next()` of an object that implements `Iterator`.
    IteratorStep,
}

/// What each thread that runs PHP has to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadPart {
    /// The arguments of helpers that take a list.
    Scratch,
    /// Where a quiet builtin finds its arguments, and where it leaves its result.
    BuiltinFrame,
    BuiltinResult,
    /// The state of the random numbers of `tusk.jit_fail_guards`.
    Dice,
    /// The table of `Op::Memo`.
    Memo,
    /// A byte that is zero while the JIT is off.
    Enabled,
    /// How far down the C stack native code may go.
    StackFloor,
}

/// What all workers share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolPart {
    /// The counters of the counting stubs.
    Heat,
    /// Counts entries from the interpreter, under `tusk.verify`.
    NativeEntries,
    /// The value that `Op::Find` gives where there is no element.
    Undefined,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Engine(EnginePart),
    Thread(ThreadPart),
    Pool(PoolPart),
    CFunction(CFunction),
    /// A jump to the function that every call can reach.
    Bridge(CFunction),
    Routine(Routine, Saved),
    Class(Class),
    Function(Callable),
    /// By its index. The first stands for all the copies of a function, which share their oplines.
    Opline(OpArray<'static>, u32),
    /// The string, array or object that a lasting value points to.
    Literal(Zval<'static>),
    /// A member's or a class's name, marked for the helper whose answers about it are remembered.
    MemoKey(Str<'static>, Helper),
    FileName(OpArray<'static>),
    /// The engine's handler of an opline, as a function.
    Handler(OpArray<'static>, u32),
    /// The same, as the interpreter jumps to it.
    HandlerLabel(OpArray<'static>, u32),
    /// A builtin's C function.
    Builtin(Callable),
    /// Where calls enter the native code that a function has now.
    NativeCode(OpArray<'static>),
    /// A byte that is set in a process which has disabled the builtin or class at this address.
    ChangeFlag(usize),
    /// For `tusk.dump=counts`: the word that counts all oplines, and one that counts an opline's slow path.
    OplineCounter,
    SlowPathCounter(usize),
}

impl Symbol {
    /// Whether each thread has its own. In a thread-safe build it then has no address, but an offset: from the thread's
    /// block for the engine's parts, and from the thread's data for ours.
    pub fn is_per_thread(self) -> bool {
        use EnginePart::{Globals, RequestTable, ThreadData};
        matches!(self, Self::Thread(_) | Self::Engine(Globals | RequestTable | ThreadData))
    }

    fn identity(self) -> (Discriminant<Self>, usize, u32) {
        let (subject, detail) = match self {
            Self::Engine(part) => (part as usize, 0),
            Self::Thread(part) => (part as usize, 0),
            Self::Pool(part) => (part as usize, 0),
            Self::CFunction(function) | Self::Bridge(function) => (function.index(), 0),
            Self::Routine(routine, saved) => (routine as usize, saved as u32),
            Self::Class(class) => (class.address(), 0),
            Self::Function(function) | Self::Builtin(function) => (function.address(), 0),
            Self::Opline(code, index) | Self::Handler(code, index) | Self::HandlerLabel(code, index) => {
                (code.opcodes_address(), index)
            }
            Self::Literal(value) => (value.bits() as usize, 0),
            Self::MemoKey(name, helper) => (name.as_ptr().addr(), helper as u32),
            Self::FileName(code) => (code.filename().as_ptr().addr(), 0),
            Self::NativeCode(code) => (code.opcodes_address(), 0),
            Self::ChangeFlag(number) | Self::SlowPathCounter(number) => (number, 0),
            Self::OplineCounter => (0, 0),
        };
        (discriminant(&self), subject, detail)
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

/// Longer strings are cut short in dumps.
const BYTES_SHOWN: usize = 24;

/// The same in every run.
impl Display for Symbol {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name_of = |function: Callable| match function.code() {
            Some(code) => code.display_name(),
            None => function.name().map(|name| name.to_string()).unwrap_or_default(),
        };
        match *self {
            Self::Engine(part) => write!(out, "{part:?}"),
            Self::Thread(part) => write!(out, "{part:?}"),
            Self::Pool(part) => write!(out, "{part:?}"),
            Self::CFunction(function) | Self::Bridge(function) => write!(out, "{function:?}"),
            Self::Routine(routine, _) => write!(out, "{routine:?}"),
            Self::Class(class) => write!(out, "class {}", class.name()),
            Self::Function(function) => write!(out, "function {}", name_of(function)),
            Self::Opline(code, index) => write!(out, "opline {index} of {}", code.display_name()),
            Self::Literal(value) => match value.as_str().map(Str::bytes) {
                Some(bytes) => write!(out, "\"{}\"", bytes[..bytes.len().min(BYTES_SHOWN)].escape_ascii()),
                None => write!(out, "literal"),
            },
            Self::MemoKey(name, _) => write!(out, "name {name}"),
            Self::FileName(code) => write!(out, "file of {}", code.display_name()),
            Self::Handler(..) | Self::HandlerLabel(..) => write!(out, "handler"),
            Self::Builtin(function) => write!(out, "builtin {}", name_of(function)),
            Self::NativeCode(code) => write!(out, "code of {}", code.display_name()),
            Self::ChangeFlag(_) => write!(out, "change flag"),
            Self::OplineCounter | Self::SlowPathCounter(_) => write!(out, "counter"),
        }
    }
}
