//! Keeps the cache to its size without a lock, and mostly without listing it.
//!
//! The ledger is a file with a byte for each block that entries take, which any number of runs can append to at once.

use crate::ffi::file_cache::SUFFIX;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Of the names of entries, and of the folders that hold those of one build.
pub const NAME_DIGITS: usize = 32;
const LEDGER: &str = "tusk-ledger";
const BLOCK_BYTES: u64 = 4096;

struct Entry {
    path: PathBuf,
    blocks: u64,
    last_use: (i64, i64),
}

/// Books `bytes` for a new entry. If the cache would pass `size`, the least recently used quarter of it goes.
pub fn make_room(folder: &Path, bytes: u64, size: u64) -> io::Result<()> {
    let (blocks, most) = (bytes.div_ceil(BLOCK_BYTES), size / BLOCK_BYTES);
    let after_trimming = (most - most / 4).checked_sub(blocks).ok_or(ErrorKind::FileTooLarge)?;
    let mut ledger =
        File::options().append(true).create(true).mode(libc::S_IRUSR | libc::S_IWUSR).open(folder.join(LEDGER))?;
    let booked = ledger.metadata()?.len();
    // An empty ledger may have been lost.
    if booked == 0 || booked + blocks > most {
        ledger.set_len(trim(folder, after_trimming))?;
    }
    ledger.write_all(&vec![0; blocks as usize])
}

/// Returns the blocks that are left. Other runs may be doing the same, so whatever has vanished is passed over.
fn trim(folder: &Path, most_blocks: u64) -> u64 {
    let builds: Vec<_> = hashed_names(folder, "").map(|build| build.path()).collect();
    let mut entries: Vec<_> =
        builds.iter().flat_map(|build| hashed_names(build, SUFFIX)).filter_map(describe).collect();
    entries.sort_unstable_by_key(|entry| entry.last_use);
    let mut blocks = entries.iter().map(|entry| entry.blocks).sum();
    for entry in &entries {
        if blocks <= most_blocks {
            break;
        }
        let _ = fs::remove_file(&entry.path);
        blocks -= entry.blocks;
    }
    // Only empty ones go.
    builds.iter().for_each(|build| drop(fs::remove_dir(build)));
    blocks
}

/// The folder may hold files of the user's own, which are left alone.
fn hashed_names(folder: &Path, suffix: &'static str) -> impl Iterator<Item = DirEntry> + use<> {
    let is_hash = |name: &str| name.len() == NAME_DIGITS && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_str().and_then(|name| name.strip_suffix(suffix)).is_some_and(is_hash))
}

fn describe(file: DirEntry) -> Option<Entry> {
    let status = file.metadata().ok()?;
    let last_use = (status.atime(), status.atime_nsec()).max((status.mtime(), status.mtime_nsec()));
    Some(Entry { path: file.path(), blocks: status.len().div_ceil(BLOCK_BYTES), last_use })
}
