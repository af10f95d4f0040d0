//! Alias classes: two accesses with no class in common cannot touch the same memory.

use std::ops::BitOr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heap(u32);

const PROPERTY_CLASSES: u32 = 8;
/// Each class of zvals has a twin for their tags, this many bits up.
const TAG_SHIFT: u32 = 4 + PROPERTY_CLASSES;

impl Heap {
    pub const CLASSES: usize = u32::BITS as usize;

    /// Memory that never changes, or that nothing has read yet.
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

    pub const ALL: Self = Self(u32::MAX);
    /// What PHP code that runs under a C function can change.
    pub const PROGRAM: Self = Self(!(Self::FRAME.0 | Self::REGISTERS.0));
    /// What adding an element changes.
    pub const ARRAY_GROWTH: Self = Self::ARRAY.or(Self::ELEMENT.with_tags()).or(Self::REFCOUNT);

    pub const fn property(index: usize) -> Self {
        Self(1 << (4 + index as u32 % PROPERTY_CLASSES))
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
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
        let without_lowest = |bits: &u32| Some(bits & bits.wrapping_sub(1));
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
