//! What can be known of a builtin. Types are the engine's `MAY_BE_*` masks.

use crate::ffi::sys::{MAY_BE_ARRAY, MAY_BE_LONG, MAY_BE_STRING};

#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    /// Where the optimizer may call it while it compiles.
    pub folds: Option<Domain>,
    /// It returns no reference, and keeps to its declared type, which only a debug build of PHP checks.
    pub keeps_type: bool,
    /// The IR that stands for it.
    pub lowering: Option<Lowering>,
    /// The loop that stands for it, where its callback can be inlined.
    pub iteration: Option<Iteration>,
    /// Where native code may call it without a frame of its own.
    pub quiet: Option<Quiet>,
    /// What runs in its frame instead of its own code, with a cheaper way to its callback.
    pub substitute: Option<Substitute>,
}

/// For such arguments, of the declared types, it neither warns nor consults a setting or the locale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// No floats, whose text depends on `precision`.
    Exact,
    /// The same, with integers that size the result.
    Sized,
    /// The same, with a list of characters, in which a malformed range warns.
    Trimmed,
    /// Three strings. Each of several replacements could multiply the length.
    Replaced,
    Numbers,
}

#[derive(Clone, Copy)]
pub enum Lowering {
    Length,
    Ord,
    Chr,
    Substr,
    Compare,
    StartsWith,
    EndsWith,
    Format,
    EscapeHtml,
    Abs,
    Min,
    Max,
    Power,
    IntDiv,
    Floor,
    Ceil,
    Sqrt,
    Count,
    KeyExists,
    InArray,
    Push,
    Pop,
    Shift,
    Reset,
    End,
    Is(u32),
    ClassName,
    HasMethod,
    IsCallable,
    Arguments,
    Assert,
}

#[derive(Clone, Copy, Debug)]
pub enum Substitute {
    Forward,
    ForwardArray,
    SortList,
    SortValues,
    SortKeys,
    MapElements,
    FilterElements,
    Walk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    Map,
    Filter,
    Reduce,
    /// These four stop at the first element that the callback accepts, or for `All` rejects.
    Any,
    All,
    Find,
    FindKey,
}

impl Iteration {
    pub fn callback_index(self) -> u32 {
        u32::from(self != Self::Map)
    }
}

/// For such arguments it neither warns nor throws nor runs PHP code, and does not change one that it is the only owner
/// of, as `array_merge()` does.
#[derive(Clone, Copy)]
pub struct Quiet {
    /// How many arguments must be given.
    pub needed: usize,
    pub arguments: &'static [Argument],
    pub returns: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// Any value of these types.
    Of(u32),
    NonEmpty,
    NonNegative,
    /// A position in the first argument.
    Offset,
    /// A literal list of characters, without the ranges that may be malformed.
    Characters,
    /// The literal name of that encoding.
    Utf8,
    /// An array of strings and integers.
    Texts,
}

impl Argument {
    pub fn mask(self) -> u32 {
        match self {
            Self::Of(mask) => mask,
            Self::NonNegative | Self::Offset => MAY_BE_LONG,
            Self::NonEmpty | Self::Characters | Self::Utf8 => MAY_BE_STRING,
            Self::Texts => MAY_BE_ARRAY,
        }
    }
}

pub const fn row(name: &'static str) -> Builtin {
    Builtin { name, folds: None, keeps_type: false, lowering: None, iteration: None, quiet: None, substitute: None }
}

impl Builtin {
    pub(super) const fn folds(self, domain: Domain) -> Self {
        Self { folds: Some(domain), ..self.keeps_type() }
    }

    pub(super) const fn keeps_type(self) -> Self {
        Self { keeps_type: true, ..self }
    }

    pub(super) const fn lowers(self, lowering: Lowering) -> Self {
        Self { lowering: Some(lowering), ..self }
    }

    pub(super) const fn iterates(self, iteration: Iteration) -> Self {
        Self { iteration: Some(iteration), ..self }
    }

    pub(super) const fn runs(self, substitute: Substitute) -> Self {
        Self { substitute: Some(substitute), ..self }
    }

    pub(super) const fn quiet(self, needed: usize, arguments: &'static [Argument], returns: u32) -> Self {
        Self { quiet: Some(Quiet { needed, arguments, returns }), ..self }
    }
}
