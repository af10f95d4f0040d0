//! From allocated IR to machine code, for any processor. PHP's larger operations and the shared routines are written
//! here once, against `machine::MacroAssembler`.
//!
//! In native code the C stack is aligned for a call of C, and below the native frame it holds only return pairs. The
//! last of these leads back to the interpreter, with the opline in `A`, or zero for the one after the current frame's.
//!
//! Every emitter clobbers the scratch registers `A` and `B`, and says what else.

mod arrays;
mod boundary;
mod caches;
mod calls;
mod counts;
mod exits;
mod frames;
mod layout;
mod region;
mod returns;
mod routines;
mod writer;

pub use boundary::stubs;
#[cfg(test)]
pub use frames::CachePlace;
pub use frames::Prologue;
pub use region::{Code, Job, Placement, region};
pub use routines::routines;
pub use writer::Addresses;
