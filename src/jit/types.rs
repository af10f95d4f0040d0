//! Sets of PHP types, with the engine's own bit for each.

use crate::ffi::sys;
use std::fmt;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Types: u16 {
        const UNDEF = 1 << sys::IS_UNDEF;
        const NULL = 1 << sys::IS_NULL;
        const FALSE = 1 << sys::IS_FALSE;
        const TRUE = 1 << sys::IS_TRUE;
        const INT = 1 << sys::IS_LONG;
        const FLOAT = 1 << sys::IS_DOUBLE;
        const STRING = 1 << sys::IS_STRING;
        const ARRAY = 1 << sys::IS_ARRAY;
        const OBJECT = 1 << sys::IS_OBJECT;
        const RESOURCE = 1 << sys::IS_RESOURCE;
        const REFERENCE = 1 << sys::IS_REFERENCE;
        /// The address of another zval.
        const INDIRECT = 1 << sys::IS_INDIRECT;
        /// A machine word that is no PHP value.
        const WORD = 1 << sys::IS_PTR;
        /// What a failed fetch for writing leaves.
        const ERROR = 1 << sys::_IS_ERROR;
    }
}

impl Types {
    pub const BOOL: Self = Self::FALSE.union(Self::TRUE);
    pub const NUMBER: Self = Self::INT.union(Self::FLOAT);
    /// Types whose tag is the whole value.
    pub const BARE: Self = Self::UNDEF.union(Self::NULL).union(Self::BOOL);
    pub const UNCOUNTED: Self = Self::BARE.union(Self::NUMBER);
    /// What an expression can evaluate to.
    pub const ANY: Self = Self::from_bits_retain(sys::MAY_BE_ANY as u16);
    /// What a variable can hold.
    pub const VARIABLE: Self = Self::ANY.union(Self::UNDEF).union(Self::REFERENCE);
    /// What any slot can hold.
    pub const SLOT: Self = Self::VARIABLE.union(Self::INDIRECT).union(Self::ERROR);
    /// Freeing one of these can free other values.
    pub const CONTAINER: Self = Self::ARRAY.union(Self::OBJECT).union(Self::RESOURCE).union(Self::REFERENCE);
    pub const COUNTED: Self = Self::CONTAINER.union(Self::STRING);

    pub fn of_code(type_code: u32) -> Self {
        Self::from_bits_truncate(1u16.checked_shl(type_code).unwrap_or(0))
    }

    /// From the engine's `MAY_BE_*` bits.
    pub fn of_mask(mask: u32) -> Self {
        Self::from_bits_truncate(mask as u16) & Self::VARIABLE
    }

    /// The type's code, where the set has one member.
    pub fn code(self) -> Option<u32> {
        self.bits().is_power_of_two().then(|| self.bits().trailing_zeros())
    }

    /// The whole tag, where the set decides it. Strings and arrays may be counted or not.
    pub fn tag(self) -> Option<u32> {
        match self {
            Self::OBJECT => Some(sys::IS_OBJECT_EX),
            Self::REFERENCE => Some(sys::IS_REFERENCE_EX),
            Self::RESOURCE => Some(sys::IS_RESOURCE_EX),
            Self::STRING | Self::ARRAY => None,
            _ => self.code(),
        }
    }

    /// These types, or none.
    pub fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    pub fn within(self, other: Self) -> bool {
        other.contains(self)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join("|"))
    }
}
