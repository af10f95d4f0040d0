//! The fast paths. Each is a function that checks, then commits; its first line of comment is the PHP that it stands for.
//!
//! `dispatch` lists them by opcode. `places`, `scope`, `names`, `objects`, `tables`, `text` and `truth` hold what
//! several families share.

mod absent_properties;
mod arguments;
mod arithmetic;
mod array_objects;
mod arrays;
mod branches;
mod builtin_rows;
mod builtins;
mod callables;
mod callbacks;
mod calls;
mod casts;
mod clones;
mod closures;
mod comparisons;
mod constants;
mod containers;
mod dispatch;
mod dynamic_properties;
mod enums;
mod finally;
mod generators;
mod globals;
mod inlining;
mod iteration;
mod iterators;
mod literals;
mod magic;
mod named_arguments;
mod names;
mod new_objects;
mod object_maps;
mod objects;
mod output;
mod parameters;
mod places;
mod properties;
mod property_loops;
mod protocols;
mod references;
mod results;
mod returns;
mod scope;
mod spread;
mod statics;
mod stringables;
mod strings;
mod switches;
mod tables;
mod targets;
mod text;
mod truth;
mod type_checks;
mod unions;
mod updates;
mod variables;

pub use dispatch::lower;
pub use inlining::calls_out;
pub use names::declared;
pub use scope::proven_scope;
