//! The engine, as the rest of tusk sees it. Every difference between PHP versions is settled here.

mod op_array;
mod published;
pub mod sys;
pub mod threads;
mod value;

pub use op_array::{Op, OpArray, Operand, Slot};
pub use published::Published;
pub use value::{Str, Zval};

mod constants;
mod draft;
mod function_mark;
pub mod heap;
mod literals;
mod script;
pub mod symbols;
pub mod zend;

pub use constants::{Constants, Entrance};
pub use draft::{Draft, HandlerTypes, Layout, Literal, dump_op_array};
pub use script::{Script, Sharing};

pub mod account;
pub mod debugger;
pub mod file_cache;
mod fingerprint;
pub mod host;
pub mod huge_pages;
pub mod ini;
pub mod journal;
pub mod reflection;
pub mod registry;
pub mod release;
pub mod sampler;
pub mod spare_stack;
pub mod unit;
pub mod workers;

mod callable;
pub mod census;
mod class;
mod declared_type;
pub mod engine;
mod fields;
pub mod layout;
pub mod limits;
mod live_value;

pub use callable::{BuiltinHandler, Callable, Passing, RequestPointer};
pub use class::{Class, Found, Property, Protocol};
pub use declared_type::DeclaredType;
pub use function_mark::FunctionMark;
pub use live_value::{ArrayKey, LiveArray, LiveFrame, LiveObject};
