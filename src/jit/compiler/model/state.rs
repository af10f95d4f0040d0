//! The interpreter's state along one path.
//!
//! Frames and pending calls form one stack, of which only a first part need exist in the VM. A frame that exists
//! has every variable written through at once, unless it holds something unallocated; its temporaries, and all of
//! any frame or call after it, live in registers.

use super::context::Opline;
use super::value::{FreshId, Hold, Local, Place, Type, Val};
use crate::ffi::{Callable, Class, OpArray, Slot, layout, sys};
use crate::jit::ir::{Block, Survivor, Value};
use crate::jit::types::Types;
use std::rc::Rc;

/// The part of a temporary that is tracked.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    Zval,
    /// Where a `foreach` has got to.
    Position,
    /// One of the strings that are being joined.
    Rope(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Temp(pub Slot, pub Part);

impl Temp {
    pub fn zval(slot: Slot) -> Self {
        Self(slot, Part::Zval)
    }

    pub(super) fn offset(self) -> i32 {
        self.0.frame_offset() as i32
            + match self.1 {
                Part::Zval => 0,
                Part::Position => layout::zval::EXTRA,
                Part::Rope(index) => index as i32 * layout::WORD_SIZE,
            }
    }

    pub(super) fn unknown(self) -> Local {
        Local::InFrame(Type::from(match self.1 {
            Part::Zval => Types::SLOT,
            Part::Position => Types::INT,
            Part::Rope(_) => Types::STRING,
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    /// Only the VM's frame knows anything of it.
    Opaque,
    /// `callee` is a function, and `this` an object or a called scope as the flags say.
    Direct { known: Option<Callable>, info: u32 },
    /// `callee` is a closure, which has the rest; it shares its oplines with `known`.
    Closure { known: Option<Callable> },
}

impl CallKind {
    pub fn known(self) -> Option<Callable> {
        match self {
            Self::Opaque => None,
            Self::Direct { known, .. } | Self::Closure { known } => known,
        }
    }

    /// Whether the call holds a count of its `$this`.
    pub(super) fn releases_this(self) -> bool {
        matches!(self, Self::Direct { info, .. } if info & sys::ZEND_CALL_RELEASE_THIS != 0)
    }

    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Direct { info, .. }, Self::Direct { info: other, .. }) if info == other => {
                Self::Direct { known: None, info }
            }
            (Self::Closure { .. }, Self::Closure { .. }) => Self::Closure { known: None },
            _ => Self::Opaque,
        }
    }
}

/// A call that has been begun.
#[derive(Clone, PartialEq)]
pub struct PendingCall {
    pub kind: CallKind,
    pub(super) callee: Local,
    pub(super) this: Local,
    pub arg_count: u32,
    /// Those sent so far.
    pub(super) args: Vec<Local>,
    /// Whether the VM has a frame for it.
    pub exists: bool,
}

impl PendingCall {
    /// Of the arguments sent so far.
    pub fn argument_types(&self) -> impl ExactSizeIterator<Item = Type> {
        self.args.iter().map(|arg| arg.ty())
    }

    pub(super) fn opaque() -> Self {
        let unknown = Local::InFrame((Types::OBJECT | Types::WORD).into());
        Self { kind: CallKind::Opaque, callee: unknown, this: unknown, arg_count: 0, args: Vec::new(), exists: true }
    }
}

#[derive(Clone, PartialEq)]
pub struct Frame {
    /// The call that made it, less its arguments.
    pub header: PendingCall,
    pub variables: Vec<Local>,
    /// Sorted. In the outermost frame, one that is not listed is in the frame.
    pub temps: Vec<(Temp, Local)>,
    pub calls: Vec<PendingCall>,
    /// The function is known to run in the class that it is being compiled for.
    pub scope_is_checked: bool,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Object(Class),
    /// An object whose only field is its table of undeclared properties.
    WithTable(Class),
    /// A list if it has no keys.
    Array {
        keys: Vec<Value>,
        capacity: u32,
    },
    Closure(ClosureShape),
}

/// Its fields are in the order in which the engine releases them: the captured values, its `$this` or an undefined value,
/// and its called scope.
#[derive(Clone, PartialEq)]
pub struct ClosureShape {
    /// The declaration, which a real closure would have a copy of.
    pub function: Callable,
    pub scope: Option<Class>,
    /// Of each captured value among the closure's variables.
    pub offsets: Vec<i32>,
}

impl ClosureShape {
    pub fn this_index(&self) -> usize {
        self.offsets.len()
    }

    pub fn called_scope_index(&self) -> usize {
        self.this_index() + 1
    }
}

impl Shape {
    pub fn empty_array(capacity: u32) -> Self {
        Self::Array { keys: Vec::new(), capacity }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Array { keys, .. } if keys.is_empty())
    }
}

/// Of an unallocated value. Each costs a register or a spill slot, and a place in every snapshot.
pub const MAX_FIELDS: usize = 12;

pub fn object_size(fields: usize) -> i32 {
    layout::FIRST_PROPERTY + fields as i32 * layout::ZVAL_SIZE
}

/// An object, array or closure whose allocation is put off until something needs its address.
#[derive(Clone, PartialEq)]
pub struct Fresh {
    pub(super) id: FreshId,
    pub shape: Shape,
    pub(super) fields: Vec<Local>,
    /// What its reference count would be.
    pub(super) owners: u32,
    /// The opline that would have allocated it.
    pub(super) origin: Opline,
}

impl Fresh {
    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    pub fn closure(&self) -> Option<&ClosureShape> {
        if let Shape::Closure(closure) = &self.shape { Some(closure) } else { None }
    }

    /// A copy of a property, an element or a captured value.
    pub fn field(&self, index: usize) -> Val {
        let val = self.fields[index].val().expect("fields are in registers");
        val.held(if val.is_owned() { Hold::Heap } else { val.hold })
    }

    /// Whether it holds a count of a property or element.
    pub fn owns(&self, index: usize) -> bool {
        self.fields[index].val().is_some_and(Val::is_owned)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Val> {
        self.fields.iter().filter_map(|field| field.val())
    }
}

/// Which call of a frame: its own, or a pending one.
pub type CallIndex = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Variable(u32),
    Temp(Temp),
    Callee(CallIndex),
    This(CallIndex),
    Arg(usize, usize),
}

impl Key {
    pub fn is_slot(self) -> bool {
        matches!(self, Self::Variable(_) | Self::Temp(_))
    }
}

/// Where the state keeps a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    /// In the frame at some depth.
    Frame(usize, Key),
    /// Of the unallocated value at some index.
    Field(usize, usize),
}

/// Whether what an attempt has done can be taken back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Reversible,
    /// The current opline may have added a null element. Its checks of the element only fail where it has not.
    Closing,
    Final,
}

/// See `attempts`.
#[derive(Clone, PartialEq)]
pub struct Attempt {
    /// Of the frame whose opline makes it.
    pub depth: usize,
    /// What it has overwritten.
    pub undo: Vec<(Place, Val)>,
    pub progress: Progress,
}

impl Attempt {
    pub fn has_changed_nothing(&self) -> bool {
        self.undo.is_empty() && self.progress == Progress::Reversible
    }
}

#[derive(Clone, Default)]
pub struct State {
    pub attempt: Option<Attempt>,
    pub frames: Vec<Rc<Frame>>,
    pub fresh: Vec<Fresh>,
    /// Those allocated during the current opline, for copies of their values that its lowering still has.
    pub allocated: Vec<(FreshId, Value)>,
    /// What the current opline releases when it is done.
    pub garbage: Vec<(Val, Survivor)>,
}

impl Frame {
    pub fn new(header: PendingCall, variables: Vec<Local>) -> Self {
        Self { header, variables, temps: Vec::new(), calls: Vec::new(), scope_is_checked: false }
    }

    /// The temporaries that stand for an inlined call's arguments beyond its function's parameters.
    pub fn extra_arguments(&self, function: OpArray<'static>) -> impl Iterator<Item = Temp> + use<> {
        let count = self.header.arg_count.saturating_sub(function.callable().parameter_count());
        (0..count).map(move |index| Temp::zval(function.extra_argument(index)))
    }

    pub fn call(&self, index: CallIndex) -> &PendingCall {
        index.map_or(&self.header, |index| &self.calls[index])
    }

    pub fn call_mut(&mut self, index: CallIndex) -> &mut PendingCall {
        index.map_or(&mut self.header, |index| &mut self.calls[index])
    }

    pub fn locals(&self) -> impl Iterator<Item = (Key, Local)> {
        let variables = (0..).zip(&self.variables).map(|(index, &local)| (Key::Variable(index), local));
        let temps = self.temps.iter().map(|&(temp, local)| (Key::Temp(temp), local));
        let calls = self.calls.iter().enumerate().flat_map(|(index, call)| {
            let args = call.args.iter().enumerate().map(move |(number, &local)| (Key::Arg(index, number), local));
            [(Key::Callee(Some(index)), call.callee), (Key::This(Some(index)), call.this)].into_iter().chain(args)
        });
        [(Key::Callee(None), self.header.callee), (Key::This(None), self.header.this)]
            .into_iter()
            .chain(variables)
            .chain(temps)
            .chain(calls)
    }

    pub fn get(&self, key: Key) -> Local {
        match key {
            Key::Variable(index) => self.variables[index as usize],
            Key::Temp(temp) => self.temps.iter().find(|it| it.0 == temp).map_or(temp.unknown(), |it| it.1),
            Key::Callee(index) => self.call(index).callee,
            Key::This(index) => self.call(index).this,
            Key::Arg(call, number) => self.calls[call].args[number],
        }
    }

    pub fn get_mut(&mut self, key: Key) -> &mut Local {
        match key {
            Key::Variable(index) => &mut self.variables[index as usize],
            Key::Temp(temp) => {
                let index = self.temps.binary_search_by_key(&temp, |it| it.0);
                let index = index.unwrap_or_else(|index| {
                    self.temps.insert(index, (temp, temp.unknown()));
                    index
                });
                &mut self.temps[index].1
            }
            Key::Callee(index) => &mut self.call_mut(index).callee,
            Key::This(index) => &mut self.call_mut(index).this,
            Key::Arg(call, number) => &mut self.calls[call].args[number],
        }
    }
}

impl State {
    pub fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn is_in_callback(&self) -> bool {
        self.attempt.as_ref().is_some_and(|attempt| attempt.depth < self.depth())
    }

    pub fn frame(&self) -> &Frame {
        &self.frames[self.depth()]
    }

    pub fn frame_at(&mut self, depth: usize) -> &mut Frame {
        Rc::make_mut(&mut self.frames[depth])
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        self.frame_at(self.depth())
    }

    /// The depth of the innermost frame that exists.
    pub fn real_depth(&self) -> usize {
        self.frames.iter().rposition(|frame| frame.header.exists).expect("the outermost frame exists")
    }

    /// Frames and pending calls, in the order of the VM stack.
    pub fn stack(&self) -> impl Iterator<Item = (usize, CallIndex, &PendingCall)> {
        self.frames.iter().enumerate().flat_map(|(depth, frame)| {
            let calls = frame.calls.iter().enumerate().map(move |(index, call)| (depth, Some(index), call));
            std::iter::once((depth, None, &frame.header)).chain(calls)
        })
    }

    /// How much of the stack exists.
    pub fn height(&self) -> usize {
        self.stack().take_while(|it| it.2.exists).count()
    }

    pub fn get(&self, position: Position) -> Local {
        match position {
            Position::Frame(depth, key) => self.frames[depth].get(key),
            Position::Field(index, field) => self.fresh[index].fields[field],
        }
    }

    pub fn get_mut(&mut self, position: Position) -> &mut Local {
        match position {
            Position::Frame(depth, key) => self.frame_at(depth).get_mut(key),
            Position::Field(index, field) => &mut self.fresh[index].fields[field],
        }
    }

    pub fn set(&mut self, position: Position, local: Local) {
        *self.get_mut(position) = local;
    }

    /// Those of the frames from `first_depth` on, and the fields of unallocated values.
    pub fn locals(&self, first_depth: usize) -> impl Iterator<Item = (Position, Local)> {
        let frames = self.frames.iter().enumerate().skip(first_depth);
        let fields = self.fresh.iter().enumerate().flat_map(|(index, fresh)| {
            fresh.fields.iter().enumerate().map(move |(field, &local)| (Position::Field(index, field), local))
        });
        frames
            .flat_map(|(depth, frame)| frame.locals().map(move |(key, local)| (Position::Frame(depth, key), local)))
            .chain(fields)
    }

    /// The values that no frame has, and that pass a test. Only these can be borrowed or unallocated.
    pub fn dirty_where(&self, test: impl Fn(Val) -> bool) -> Vec<(Position, Val)> {
        let mut found = Vec::new();
        self.locals(self.real_depth()).for_each(|(position, local)| {
            if let Some(val) = local.dirty().filter(|&val| test(val)) {
                found.push((position, val));
            }
        });
        found
    }

    /// Whether the local can be loaded from, and written to, the frame that native code has at hand.
    pub fn is_at_hand(&self, position: Position) -> bool {
        matches!(position, Position::Frame(depth, key) if key.is_slot() && depth == self.real_depth())
    }

    /// Whether the current frame, which runs this function, lacks the value of a parameter.
    pub fn lacks_parameter(&self, function: OpArray) -> bool {
        let parameters = &self.frame().variables[..function.callable().parameter_count() as usize];
        parameters.iter().any(|local| local.dirty().is_some())
    }

    pub fn fresh_index(&self, id: FreshId) -> Option<usize> {
        self.fresh.iter().position(|fresh| fresh.id == id)
    }
}

/// Code that is to be continued, with the state that it has reached.
pub struct Path {
    pub(super) block: Block,
    pub(super) state: State,
}

impl Path {
    /// Of its innermost pending call.
    pub fn call_kind(&self) -> Option<CallKind> {
        self.state.frame().calls.last().map(|call| call.kind)
    }

    /// What paths must agree on for their innermost pending calls to stay in registers when they meet.
    pub fn call_shape(&self) -> Option<(CallKind, u32)> {
        let call = self.state.frame().calls.last()?;
        Some(match call.kind {
            CallKind::Direct { info, .. } => (CallKind::Direct { known: None, info }, call.arg_count),
            CallKind::Closure { .. } => (CallKind::Closure { known: None }, call.arg_count),
            CallKind::Opaque => (CallKind::Opaque, 0),
        })
    }

    pub fn is_in_attempt(&self) -> bool {
        self.state.attempt.is_some()
    }
}
