//! A PHP value while a region is built: what is known of it, which IR values hold it, and what keeps it alive.

use crate::ffi::{Class, DeclaredType, layout, sys};
use crate::jit::ir::{Heap, Value};
use crate::jit::types::Types;

/// Where a zval is.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub base: Value,
    pub offset: i32,
    pub heap: Heap,
}

impl Place {
    pub fn element(address: Value) -> Self {
        Self { base: address, offset: 0, heap: Heap::ELEMENT }
    }

    /// The value of a reference.
    pub fn referent(reference: Value) -> Self {
        Self { base: reference, offset: layout::reference::VALUE, heap: Heap::REFERENCE }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub set: Types,
    /// If it is an object, it is an instance of this. For a called scope, the class itself.
    pub class: Option<Class>,
    /// Of that very class, not of a descendant.
    pub exact: bool,
    /// An array that nothing else refers to.
    pub unique: bool,
}

impl From<Types> for Type {
    fn from(set: Types) -> Self {
        Self { set, class: None, exact: false, unique: false }
    }
}

impl Type {
    pub fn exactly(set: Types, class: Class) -> Self {
        Self { set, class: Some(class), exact: true, unique: false }
    }

    pub fn exact_class(self) -> Option<Class> {
        self.class.filter(|_| self.exact)
    }

    /// Its class, if every object that it may be finds its members by the standard rules. An extension's class can have
    /// descendants with rules of their own.
    pub fn standard_class(self) -> Option<Class> {
        self.class.filter(|class| class.has_standard_members() && (self.exact || !class.is_internal()))
    }

    pub fn join(self, other: Self) -> Self {
        let has_class = |ty: Self| ty.set.intersects(Types::OBJECT | Types::WORD);
        let (class, exact) = match (has_class(self), has_class(other)) {
            (true, false) => (self.class, self.exact),
            (false, true) => (other.class, other.exact),
            _ if self.class == other.class => (self.class, self.exact && other.exact),
            _ => (None, false),
        };
        Self { set: self.set | other.set, class, exact, unique: self.unique && other.unique }
    }

    pub fn covers(self, other: Self) -> bool {
        let joined = self.join(other);
        joined.set == self.set && joined.unique == self.unique && (self.class.is_none() || joined == self)
    }
}

/// Every type that a value of a declared type can have.
pub fn admitted_by(declared: Option<DeclaredType>) -> Types {
    let Some(declared) = declared else { return Types::ANY };
    let mask = declared.mask();
    let mut types = Types::of_mask(mask) & Types::ANY;
    for (applies, more) in [
        (declared.names_classes() || mask & sys::MAY_BE_STATIC != 0, Types::OBJECT),
        (mask & sys::MAY_BE_CALLABLE != 0, Types::STRING | Types::ARRAY | Types::OBJECT),
        (mask & (sys::MAY_BE_VOID | sys::MAY_BE_NEVER) != 0, Types::NULL),
    ] {
        types |= if applies { more } else { Types::empty() };
    }
    types
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FreshId(pub u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Repr {
    /// The payload is a float if the value can only be one, and a word otherwise.
    Plain { payload: Value, tag: Value },
    /// 0 or 1.
    Bool(Value),
    /// An object or array that is not allocated yet.
    Fresh(FreshId),
}

/// What a value can be borrowed from, in the frame at some depth of inlining.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lender {
    Variable(u32),
    This,
}

/// What keeps a value alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// Has a count of its own.
    Owned,
    /// Outlives the code, or is not counted.
    Lasting,
    /// Alive until the lender changes.
    Lent(usize, Lender),
    /// Alive until anything is released or other code runs.
    Heap,
}

impl Hold {
    /// Whether releasing the frame's variables could free a value that is held like this.
    pub fn may_end_with_frame(self) -> bool {
        matches!(self, Self::Heap | Self::Lent(_, Lender::Variable(_)))
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Lasting, hold) | (hold, Self::Lasting) => hold,
            _ if self == other => self,
            _ => Self::Owned,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Val {
    pub ty: Type,
    pub(super) repr: Repr,
    pub(super) hold: Hold,
}

impl Val {
    pub fn set(self) -> Types {
        self.ty.set
    }

    pub fn may_be_counted(self) -> bool {
        self.set().intersects(Types::COUNTED)
    }

    /// The same value as another holder sees it. This takes no count, and gives none up.
    pub fn held(self, hold: Hold) -> Self {
        let ty = Type { unique: self.ty.unique && hold == self.hold, ..self.ty };
        Self { hold: if self.may_be_counted() { hold } else { Hold::Lasting }, ty, ..self }
    }

    pub fn is_owned(self) -> bool {
        self.hold == Hold::Owned
    }

    pub fn is_borrowed_from_heap(self) -> bool {
        self.hold == Hold::Heap
    }

    /// For two values of which one is unallocated, whether they are the same.
    pub fn is_copy_of(self, other: Self) -> bool {
        self.repr == other.repr
    }

    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub(super) fn fresh(self) -> Option<FreshId> {
        if let Repr::Fresh(id) = self.repr { Some(id) } else { None }
    }
}

/// What a slot of a frame holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Local {
    /// Only the frame has it.
    InFrame(Type),
    /// The frame has it, and so do registers.
    Cached(Val),
    /// The frame does not have it, or does not exist.
    Dirty(Val),
}

impl Local {
    pub fn ty(self) -> Type {
        match self {
            Self::InFrame(ty) => ty,
            Self::Cached(val) | Self::Dirty(val) => val.ty,
        }
    }

    pub fn ty_mut(&mut self) -> &mut Type {
        match self {
            Self::InFrame(ty) => ty,
            Self::Cached(val) | Self::Dirty(val) => &mut val.ty,
        }
    }

    pub fn val(self) -> Option<Val> {
        match self {
            Self::InFrame(_) => None,
            Self::Cached(val) | Self::Dirty(val) => Some(val),
        }
    }

    pub fn dirty(self) -> Option<Val> {
        if let Self::Dirty(val) = self { Some(val) } else { None }
    }

    /// Stays where it is.
    pub fn with(self, val: Val) -> Self {
        if matches!(self, Self::Dirty(_)) { Self::Dirty(val) } else { Self::Cached(val) }
    }
}
