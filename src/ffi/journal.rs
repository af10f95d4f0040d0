//! A file in memory that all of a server's workers append entries to, and any of them reads.

use nanoserde::{DeBin, SerBin};
use std::fs::File;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;

pub const CAPACITY: u64 = 256 << 20;
/// Comes before each entry's length and after its bytes, so that one cut short by its writer's death is passed over.
const MARK: [u8; 8] = *b"\xfftusk\0\xfe\n";

pub struct Journal<T>(File, PhantomData<fn(T)>);

impl<T: SerBin + DeBin> Journal<T> {
    /// Call before workers fork.
    pub fn new() -> io::Result<Self> {
        // SAFETY: the name is terminated, and the descriptor is new, so nothing else owns it.
        unsafe {
            let descriptor = libc::memfd_create(c"tusk-journal".as_ptr(), libc::MFD_CLOEXEC);
            if descriptor == -1 || libc::fcntl(descriptor, libc::F_SETFL, libc::O_APPEND) == -1 {
                return Err(io::Error::last_os_error());
            }
            Ok(Self(File::from_raw_fd(descriptor), PhantomData))
        }
    }

    fn size(&self) -> u64 {
        self.0.metadata().map_or(CAPACITY, |metadata| metadata.len())
    }

    pub fn is_full(&self) -> bool {
        self.size() >= CAPACITY
    }

    /// Drops the entry if the journal is full.
    pub fn append(&self, entry: &T) {
        if !self.is_full() {
            let bytes = entry.serialize_bin();
            // One write, so that workers' entries do not mix.
            let _ = (&self.0).write(&[&MARK[..], &bytes.len().to_ne_bytes(), &bytes, &MARK].concat());
        }
    }

    /// The entries from `position` on, which it moves past them.
    pub fn read(&self, position: &mut u64) -> Vec<T> {
        let mut bytes = vec![0; self.size().saturating_sub(*position) as usize];
        if self.0.read_exact_at(&mut bytes, *position).is_err() {
            return Vec::new();
        }
        let (entries, used) = split(&bytes);
        *position += used as u64;
        entries.into_iter().filter_map(|entry| T::deserialize_bin(entry).ok()).collect()
    }
}

/// The whole entries, and where the last of them ends.
fn split(bytes: &[u8]) -> (Vec<&[u8]>, usize) {
    let entry_at = |at: usize| {
        let (length, rest) = bytes[at..].strip_prefix(&MARK)?.split_first_chunk()?;
        let (entry, rest) = rest.split_at_checked(usize::from_ne_bytes(*length))?;
        Some((entry, bytes.len() - rest.strip_prefix(&MARK)?.len()))
    };
    let (mut entries, mut at, mut used) = (Vec::new(), 0, 0);
    while at < bytes.len() {
        at = entry_at(at).map_or(at + 1, |(entry, end)| {
            entries.push(entry);
            used = end;
            end
        });
    }
    (entries, used)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_entry_costs_only_itself() {
        let (journal, mut position) = (Journal::<String>::new().unwrap(), 0);
        journal.append(&"first".into());
        (&journal.0).write_all(&[&MARK[..], &500usize.to_ne_bytes(), b"torn"].concat()).unwrap();
        assert_eq!(journal.read(&mut position), ["first"]);
        journal.append(&"second".into());
        assert_eq!(journal.read(&mut position), ["second"]);
        assert!(journal.read(&mut position).is_empty());
    }
}
