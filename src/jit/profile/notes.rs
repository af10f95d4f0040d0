//! A list of small facts. It takes no room until something is noted.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU32};
use std::{iter, ptr, slice};

/// The distance to the newest note. Valid when zeroed.
#[repr(C)]
pub struct Notes(AtomicI32);

/// Its text follows it.
#[repr(C)]
pub struct Note {
    /// What these two and `code` hold depends on its kind.
    pub count: AtomicU32,
    pub detail: AtomicU32,
    older: AtomicI32,
    opline: u32,
    key: u32,
    text_length: u16,
    kind: u8,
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
    pub fn size(text: &str) -> usize {
        size_of::<Self>() + text.len()
    }

    pub fn topic(&self) -> Topic {
        Topic { kind: self.kind, opline: self.opline, key: self.key }
    }

    pub fn text(&self) -> &str {
        // SAFETY: `add` wrote that many bytes after the note before it linked it.
        let bytes = unsafe { slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.text_length.into()) };
        str::from_utf8(bytes).unwrap_or_default()
    }
}

impl Notes {
    /// The newest first.
    pub fn iter(&self) -> impl Iterator<Item = &'static Note> + use<> {
        let base = ptr::from_ref(self).addr();
        let follow = move |link: &AtomicI32| {
            let distance = link.load(Acquire) as isize;
            // SAFETY: a link is the distance to a complete note, which lives as long as the list.
            (distance != 0).then(|| unsafe { &*(base.wrapping_add_signed(distance) as *const Note) })
        };
        iter::successors(follow(&self.0), move |note| follow(&note.older))
    }

    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }

    pub fn find(&self, topic: Topic) -> Option<&'static Note> {
        self.iter().find(|note| note.topic() == topic)
    }

    /// Two workers may add the same topic at once.
    ///
    /// # Safety
    /// `Note::size(text)` aligned bytes at `address` are the note's, for as long as the list lives.
    pub unsafe fn add(&self, address: usize, Topic { kind, opline, key }: Topic, text: &str) -> Option<&'static Note> {
        let text_length = u16::try_from(text.len()).ok()?;
        let distance = i32::try_from(address.wrapping_sub(ptr::from_ref(self).addr()) as isize).ok()?;
        let (place, (count, detail, older, code)) = (address as *mut Note, Default::default());
        // SAFETY: the caller's promise.
        let note = unsafe {
            place.write(Note { count, detail, older, opline, key, text_length, kind, code });
            ptr::copy_nonoverlapping(text.as_ptr(), place.add(1).cast(), text.len());
            &*place
        };
        let link = |older| {
            note.older.store(older, Relaxed);
            Some(distance)
        };
        self.0.fetch_update(Release, Relaxed, link).ok().map(|_| note)
    }
}
