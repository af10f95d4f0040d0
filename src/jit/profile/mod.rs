//! What running the program has shown: paths, types, array layouts, classes and call targets, merged for each opline.

mod observe;
mod record;
mod site;

pub use observe::observe;
pub use record::Record;
pub use site::{MAX_TARGETS, Observed, Port, Seen, Site, WELL_KNOWN};
