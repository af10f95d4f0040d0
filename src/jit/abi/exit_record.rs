//! A snapshot after register allocation, as it is stored in the arena.

use super::region_state::RegionState;
use crate::jit::ir::{Departure, Step};
use std::mem::offset_of;

/// Where a value is when native code leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An index into the native frame's words.
    Word(usize),
    Constant(i64),
}

/// An origin in four bytes: a number, above two bits that say what it is.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Source(i32);

/// What a `Source` says.
pub enum Stored {
    Small(i64),
    /// An index into the native frame's words.
    Word(usize),
    /// An index into the constants that follow the steps.
    Pooled(usize),
}

const SMALL: i32 = 0;
const WORD: i32 = 1;
const POOLED: i32 = 2;
const KIND_BITS: u32 = 2;

impl Source {
    fn encode(origin: Origin, pool: &mut Vec<i64>) -> Self {
        match origin {
            Origin::Word(index) => Self((index as i32) << KIND_BITS | WORD),
            Origin::Constant(number) if number.unsigned_abs() < 1 << (i32::BITS - KIND_BITS - 1) => {
                Self((number as i32) << KIND_BITS | SMALL)
            }
            Origin::Constant(number) => {
                pool.push(number);
                Self((pool.len() as i32 - 1) << KIND_BITS | POOLED)
            }
        }
    }

    #[inline]
    pub fn decode(self) -> Stored {
        let number = self.0 >> KIND_BITS;
        match self.0 & ((1 << KIND_BITS) - 1) {
            SMALL => Stored::Small(number.into()),
            WORD => Stored::Word(number as usize),
            _ => Stored::Pooled(number as usize),
        }
    }
}

/// Its steps follow it, each a `Step<Source>`, and then the constants that do not fit in them.
#[repr(C)]
pub struct ExitRecord {
    pub departure: Departure,
    pub region: &'static RegionState,
    pub step_count: usize,
}

/// A structure's bytes, from a number for each of its fields.
macro_rules! bytes_of {
    ($type:ty { $($($field:ident).+ = $number:expr,)* }) => {{
        let mut bytes = [0; size_of::<$type>()];
        $(
            let field = $number.to_ne_bytes();
            bytes[offset_of!($type, $($field).+)..][..field.len()].copy_from_slice(&field);
        )*
        bytes
    }};
}

impl ExitRecord {
    pub fn write(bytes: &mut Vec<u8>, departure: Departure, region: &RegionState, steps: &[Step<Origin>]) {
        let Departure { opline, resume, profile, reason, depth } = departure;
        bytes.extend_from_slice(&bytes_of!(Self {
            departure.opline = opline,
            departure.resume = resume,
            departure.profile = profile,
            departure.reason = reason as u8,
            departure.depth = depth,
            region = region.address(),
            step_count = steps.len(),
        }));
        let mut pool = Vec::new();
        for &Step { action, form, borrowed, number, sources } in steps {
            let sources = sources.map(|origin| Source::encode(origin, &mut pool).0.to_ne_bytes());
            let mut step = bytes_of!(Step<Source> {
                action = action as u8,
                form = form as u8,
                borrowed = u8::from(borrowed),
                number = number,
            });
            step[offset_of!(Step<Source>, sources)..].copy_from_slice(sources.as_flattened());
            bytes.extend_from_slice(&step);
        }
        pool.iter().for_each(|number| bytes.extend_from_slice(&number.to_ne_bytes()));
    }
}
