//! What running the program has shown: paths, types, array layouts, classes and call targets, merged for each opline.
//!
//! It is plain data. The runtime finds room for it, and fills it.

mod notes;
mod record;
mod site;

pub use notes::{Note, Notes, Topic};
pub use record::Record;
pub use site::{MAX_TARGETS, Noted, Observed, Port, Seen, Site, TargetKind, Targets, WELL_KNOWN};
