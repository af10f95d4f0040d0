//! A list of small facts about one function, kept beside its profile. It takes no room until something is noted.

use super::Space;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};
use std::{iter, ptr, slice};

/// The distance to the newest note, which was allocated later in the same area. Valid when zeroed.
#[repr(C)]
pub struct Notes(AtomicU32);

/// Its text follows it. Valid when zeroed.
#[repr(C)]
pub struct Note {
    /// What these two and `code` hold depends on its kind.
    pub count: AtomicU32,
    pub detail: AtomicU32,
    older: AtomicU32,
    opline: AtomicU32,
    key: AtomicU32,
    text_length: AtomicU16,
    kind: AtomicU8,
    pub code: AtomicU8,
}

/// What a note is about. `key` tells apart those of one kind at one opline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Topic {
    pub kind: u8,
    pub opline: u32,
    pub key: u32,
}

impl Note {
    pub fn topic(&self) -> Topic {
        Topic { kind: self.kind.load(Relaxed), opline: self.opline.load(Relaxed), key: self.key.load(Relaxed) }
    }

    pub fn text(&self) -> &str {
        // SAFETY: `add` wrote that many bytes after the note before it linked it.
        let bytes =
            unsafe { slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.text_length.load(Relaxed).into()) };
        str::from_utf8(bytes).unwrap_or_default()
    }
}

impl Notes {
    /// The newest first.
    pub fn iter(&self) -> impl Iterator<Item = &'static Note> + use<> {
        let base = ptr::from_ref(self).addr();
        let follow = move |link: &AtomicU32| {
            let distance = link.load(Acquire) as usize;
            // SAFETY: a link is the distance to a complete note, which lives as long as the list.
            (distance != 0).then(|| unsafe { &*((base + distance) as *const Note) })
        };
        iter::successors(follow(&self.0), move |note| follow(&note.older))
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }

    pub fn is_empty(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    pub fn find(&self, topic: Topic) -> Option<&'static Note> {
        self.iter().find(|note| note.key.load(Relaxed) == topic.key && note.topic() == topic)
    }

    /// `space` holds the list. Two workers may add the same topic at once.
    pub fn add(&self, space: &Space, topic: Topic, text: &str) -> Option<&'static Note> {
        let length = u16::try_from(text.len()).ok()?;
        // SAFETY: a note is valid when zeroed, and its text goes into the rest of what was allocated.
        let note = unsafe {
            let address = space.allocate::<AtomicU8>(size_of::<Note>() + text.len())?.as_ptr().addr();
            ptr::copy_nonoverlapping(text.as_ptr(), (address + size_of::<Note>()) as *mut u8, text.len());
            &*(address as *const Note)
        };
        note.opline.store(topic.opline, Relaxed);
        note.key.store(topic.key, Relaxed);
        note.kind.store(topic.kind, Relaxed);
        note.text_length.store(length, Relaxed);
        let link = |older| {
            note.older.store(older, Relaxed);
            u32::try_from(ptr::from_ref(note).addr() - ptr::from_ref(self).addr()).ok()
        };
        self.0.fetch_update(Release, Relaxed, link).ok().map(|_| note)
    }
}
