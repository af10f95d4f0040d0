//! The engine's declarations, as bindgen reads them from the headers of the PHP being built for.
#![allow(clippy::all, clippy::undocumented_unsafe_blocks, nonstandard_style)]
#![allow(dead_code, unused_imports, improper_ctypes, unnecessary_transmutes, unsafe_op_in_unsafe_fn)]

include!(concat!(env!("OUT_DIR"), "/sys.rs"));
