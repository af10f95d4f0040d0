//! What an exit must do to give the interpreter the state that it would have had.

use super::value::Value;

/// Why native code leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Reason {
    /// The region ends here; nothing went wrong.
    End,
    Interrupt,
    NeverRan,
    Type,
    Overflow,
    Value,
    Layout,
    Element,
    Shared,
    Class,
    Scope,
    Property,
    Target,
    Unresolved,
    Destructor,
    Full,
    Callback,
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::End => "the compiled region ends",
            Self::Interrupt => "an interrupt is pending",
            Self::NeverRan => "this code had not run",
            Self::Type => "a value has another type",
            Self::Overflow => "an integer overflows",
            Self::Value => "an operand is outside the fast path's range",
            Self::Layout => "an array has another layout",
            Self::Element => "an element is missing or has another type",
            Self::Shared => "an array or reference is shared",
            Self::Class => "an object has another class",
            Self::Scope => "the function runs in another class",
            Self::Property => "a property is unset, restricted or has another type",
            Self::Target => "a name or callable means something else",
            Self::Unresolved => "a name is not resolved yet",
            Self::Destructor => "freeing a value runs other code",
            Self::Callback => "a callback or magic method needs the engine",
            Self::Full => "an array has no next index",
        }
    }
}

/// How a step's two sources make a PHP value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Form {
    /// A payload and a tag.
    Tagged,
    /// A string or array and its type; its header says whether it is counted.
    Headed,
    /// 0 or 1.
    Bool,
    /// The number of an object or array that this snapshot allocates.
    Fresh,
}

/// Steps run in order. They write to a target, which starts as the innermost frame that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// Allocates an object of the class in the first source, with `number` references, and targets it.
    Object,
    /// Likewise for an empty array.
    Array,
    /// Likewise for a closure of the function in the first source, with the scope in the second.
    Closure,
    /// Writes the value at offset `number` of the target closure's variables.
    Capture,
    /// Appends the value to the target array, under the last `Key` if there was one.
    Element,
    Key,
    /// Writes the value at offset `number` of the target.
    Zval,
    /// Likewise, with the flags of a property.
    Property,
    /// Writes only the payload.
    Pointer,
    Half,
    /// Pushes a frame with `number` arguments for the function in the first source, with the flags in the second,
    /// as the current frame's innermost pending call, and targets it.
    Call,
    /// Likewise for the closure that is the value.
    ClosureCall,
    /// Makes the innermost pending call current. Its caller is at the opline in the first source, and wants the
    /// result at offset `number`, unless that is zero.
    Enter,
    /// Targets the current frame.
    Frame,
    /// Releases the value, once everything else is in place.
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Step<Source> {
    pub action: Action,
    pub form: Form,
    /// Native code held no count for the value, and the interpreter needs one.
    pub borrowed: bool,
    pub number: u32,
    pub sources: [Source; 2],
}

impl<Source: Copy> Step<Source> {
    pub fn map<Other>(self, convert: impl FnMut(Source) -> Other) -> Step<Other> {
        let Self { action, form, borrowed, number, sources } = self;
        Step { action, form, borrowed, number, sources: sources.map(convert) }
    }
}

/// The part of an exit that does not depend on where values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Departure {
    /// The address of the opline that the exit is charged to, and that releases run under.
    pub opline: usize,
    /// The distance from there to the opline where the interpreter goes on.
    pub resume: i32,
    /// A digest of the opline's profile when it was compiled.
    pub profile: u16,
    pub reason: Reason,
    /// How many inlined calls are under way.
    pub depth: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub departure: Departure,
    pub steps: Vec<Step<Value>>,
}

/// How many objects and arrays may be unallocated at once.
pub const MAX_FRESH: usize = 24;
/// How many inlined calls may be under way.
pub const MAX_INLINING_DEPTH: usize = 6;
