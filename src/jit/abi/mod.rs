//! The data that native code and the runtime share. The compiler writes code against these layouts, and the runtime
//! has the readers that need `unsafe`.
#![forbid(unsafe_code)]

mod entry;
mod exit_record;
mod native_frame;
mod region_state;
mod routines;
mod thread;

pub use entry::{EngineHandler, EntryHeader, HEAT_COUNTERS, Original, Role, STUB_SIZE};
pub use exit_record::{ExitRecord, Origin, Source, Stored};
pub use native_frame::{MAX_ALLOWANCE, NativeFrame, REGISTERS_PER_BANK, ReturnPair, SPILL_SLOTS};
pub use region_state::RegionState;
pub use routines::Routines;
pub use thread::{MEMO_ENTRIES, MemoEntry, ThreadData};
