//! The interpreter's state as native code would have it, and the IR that keeps the two alike.
//!
//! The types are layers. Each adds to the one before, and dereferences to it:
//!
//! | Type | Adds |
//! |---|---|
//! | `Context` | Which opline is being lowered, with its profile |
//! | `Code` | Computing with machine words |
//! | `Values` | PHP values, and where they are. Nothing public in it changes what PHP code could see |
//! | `Checking`, `Committed` | The two phases of a fast path: one can guard, and the other can change things |
//!
//! `Model` owns them, for the walk. The other modules work on the private fields of `Values`.
//! docs/architecture.md has a worked example.

mod allocation;
mod attempts;
mod calls;
mod checking;
mod code;
mod committed;
mod context;
mod door;
mod exits;
mod frames;
mod garbage;
mod handler;
mod ledger;
mod loop_header;
mod merge;
mod path;
mod pruning;
mod returning;
mod state;
mod value;
mod values;
mod variables;
mod walked;

pub use attempts::RESULT;
pub use checking::{Checking, Input, Lowered, Next, Step};
pub use code::{Check, Choice, check};
pub use committed::Committed;
pub use context::{Activation, Context, Opline};
pub use loop_header::{Hint, LoopHeader};
pub use state::{CallKind, ClosureShape, MAX_FIELDS, Part, Path, Shape, Temp};
pub use value::{Hold, Place, Type, Val, admitted_by};
pub use values::Values;
pub use variables::Target;
pub use walked::Model;
