//! Alias classes: two accesses with no class in common cannot touch the same memory.

use std::ops::BitOr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heap(u64);

const PROPERTY_CLASSES: u32 = 8;
/// Each class of zvals has a twin for their tags, this many bits up.
const TAG_SHIFT: u32 = 4 + PROPERTY_CLASSES;

impl Heap {
    pub const CLASSES: usize = Self::NEW.0.trailing_zeros() as usize + 1;

    /// Memory that does not change while its address is in use.
    pub const NONE: Self = Self(0);
    pub const SLOT: Self = Self(1);
    pub const ELEMENT: Self = Self(1 << 1);
    pub const REFERENCE: Self = Self(1 << 2);
    pub const STATIC: Self = Self(1 << 3);
    pub const PROPERTIES: Self = Self(((1 << PROPERTY_CLASSES) - 1) << 4);
    pub const ANY_ZVAL: Self = Self((1 << TAG_SHIFT) - 1);

    /// The current frame's header, which changes when another frame becomes current.
    pub const FRAME: Self = Self(1 << (2 * TAG_SHIFT));
    /// Read anew each time.
    pub const VOLATILE: Self = Self(Self::FRAME.0 << 1);
    pub const REFCOUNT: Self = Self(Self::FRAME.0 << 2);
    /// An array's header and keys.
    pub const ARRAY: Self = Self(Self::FRAME.0 << 3);
    /// Run-time caches, and what the request has declared.
    pub const TABLES: Self = Self(Self::FRAME.0 << 4);
    /// Every value depends on this: none survives a call of PHP code from native code.
    pub const REGISTERS: Self = Self(Self::FRAME.0 << 5);

    /// The thread's room for the arguments and results of helpers and quiet builtins.
    pub const SCRATCH: Self = Self(Self::FRAME.0 << 6);
    /// What tells an error or a backtrace where the program is: the frames' oplines, and the engine's current frame.
    pub const WHEREABOUTS: Self = Self(Self::FRAME.0 << 7);
    /// An array's internal pointer.
    pub const CURSOR: Self = Self(Self::FRAME.0 << 8);
    /// The slots of run-time caches, and the memo, that look-ups fill with an answer which then stays.
    pub const ANSWERS: Self = Self(Self::FRAME.0 << 9);
    /// Memory that is being initialised. Every later load may read it, and no earlier one has.
    pub const NEW: Self = Self(Self::FRAME.0 << 10);

    pub const ALL: Self = Self((1 << Self::CLASSES) - 1);
    /// All that PHP values are made of.
    pub const VALUES: Self =
        Self::ANY_ZVAL.with_tags().or(Self::ARRAY).or(Self::CURSOR).or(Self::REFCOUNT).or(Self::NEW);
    /// What PHP code could tell from a change. Counts, caches and initialising stores are not among it.
    pub const OBSERVABLE: Self = Self::ANY_ZVAL.with_tags().or(Self::ARRAY).or(Self::CURSOR);
    /// What PHP code that runs under a C function can change.
    pub const PROGRAM: Self = Self::ALL.without(Self::FRAME.or(Self::REGISTERS));
    /// What adding an element changes.
    pub const ARRAY_GROWTH: Self = Self::ARRAY.or(Self::ELEMENT.with_tags()).or(Self::REFCOUNT);

    pub const fn property(index: usize) -> Self {
        Self(1 << (4 + index as u32 % PROPERTY_CLASSES))
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The tags of this class of zvals. Any other class stands for its tags too.
    pub const fn tags(self) -> Self {
        Self((self.0 & Self::ANY_ZVAL.0) << TAG_SHIFT | self.0 & !Self::ANY_ZVAL.0)
    }

    pub const fn with_tags(self) -> Self {
        self.or(self.tags())
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn classes(self) -> impl Iterator<Item = usize> {
        let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.0), without_lowest)
            .take_while(|&bits| bits != 0)
            .map(|bits| bits.trailing_zeros() as usize)
    }
}

impl BitOr for Heap {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}
