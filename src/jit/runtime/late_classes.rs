//! The shared classes that look as if loading their file declared them, and that only an opline does.
//!
//! PHP declares a simple top-level class as it compiles the file, unless the name is taken then, as a polyfill's may be.
//! The class itself does not show which happened. In a later request the name may mean either class.

use super::state::server;
use crate::ffi::Str;
use crate::jit::profile::Topic;

/// Linking may copy a class, but not its name. Two names whose addresses end alike only cost a guard.
fn topic(name: Str) -> Topic {
    Topic { kind: 0, opline: 0, key: name.as_ptr().addr() as u32 }
}

/// Call before the class's file is adopted. Where there is no room for this, there is none to compile that file either.
pub fn add(name: Str) {
    server().arena.shared.add_note(|header| &header.late_classes, topic(name), "");
}

pub fn has(name: Str) -> bool {
    server().arena.shared.header.late_classes.find(topic(name)).is_some()
}
