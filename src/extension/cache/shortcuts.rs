//! Remembers which entry a file on disk has, and that the entry was whole, so that later runs read neither to find out.
//!
//! A row holds only while both files are the very versions that were read, and until the machine starts again: a crash
//! can lose what a file held and keep its times. Runs write rows without a lock, since a torn one matches nothing.

use super::key::Key;
use crate::ffi::file_cache::Version;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::Xxh3Default;

const NAME: &str = "tusk-shortcuts";
const ROWS_PER_BUCKET: usize = 4;
const MOST_BUCKETS: u64 = 2048;
/// The table takes at most one part in this many of the cache's size.
const SHARE: u64 = 256;

/// The hash of a source, that of the whole row with its entry's version, and the two halves of the key.
type Row = [[u8; size_of::<u64>()]; 4];
type Bucket = [Row; ROWS_PER_BUCKET];

/// A hash of a file's version, and of all else that goes into its key.
#[derive(Clone, Copy)]
pub struct Source(u64);

pub struct Shortcuts {
    file: File,
    buckets: u64,
    boot: Vec<u8>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Whether another change would show in the file's times. Ask before the file is read.
pub fn has_settled(Version { changed: [seconds, nanoseconds], .. }: Version) -> bool {
    // Some file systems keep only seconds, and the others follow the kernel's tick.
    let step = if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
    let changed = Duration::new(seconds as u64, nanoseconds as u32);
    SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.saturating_sub(changed) > step)
}

impl Source {
    pub fn new(version: Version, rest: impl Hash) -> Option<Self> {
        has_settled(version).then(|| Self(hash((version, rest))))
    }
}

impl Shortcuts {
    pub fn open(folder: &Path, cache_size: u64) -> Option<Self> {
        let buckets = Some(MOST_BUCKETS.min(cache_size / SHARE / size_of::<Bucket>() as u64)).filter(|&it| it != 0)?;
        let boot = fs::read("/proc/sys/kernel/random/boot_id").ok()?;
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(libc::S_IRUSR | libc::S_IWUSR);
        Some(Self { file: options.open(folder.join(NAME)).ok()?, buckets, boot })
    }

    /// With its place in the file. Rows that cannot be read are empty.
    fn bucket(&self, source: Source) -> (u64, Bucket) {
        let (place, mut bucket) = (source.0 % self.buckets * size_of::<Bucket>() as u64, Bucket::default());
        let _ = self.file.read_at(bucket.as_flattened_mut().as_flattened_mut(), place);
        (place, bucket)
    }

    fn row(&self, source: Source, key: Key, entry: Version) -> Row {
        let whole = hash((source.0, key.0, entry, &self.boot));
        [source.0, whole, key.0 as u64, (key.0 >> u64::BITS) as u64].map(u64::to_le_bytes)
    }

    /// The source's key and its entry's size. `version_of` says what an entry is now.
    pub fn find(&self, source: Source, version_of: impl FnOnce(Key) -> Option<Version>) -> Option<(Key, u64)> {
        let row = self.bucket(source).1.into_iter().find(|row| row[0] == source.0.to_le_bytes())?;
        let [.., low, high] = row.map(u64::from_le_bytes).map(u128::from);
        let key = Key(high << u64::BITS | low);
        version_of(key).filter(|&entry| self.row(source, key, entry) == row).map(|entry| (key, entry.size))
    }

    pub fn add(&self, source: Source, key: Key, entry: Version) {
        let (place, bucket) = self.bucket(source);
        let holding = |wanted: u64| bucket.iter().position(|row| row[0] == wanted.to_le_bytes());
        let index = holding(source.0).or_else(|| holding(0)).unwrap_or(key.0 as usize % ROWS_PER_BUCKET);
        // Without the row, the next run only takes the long way again.
        let _ =
            self.file.write_at(self.row(source, key, entry).as_flattened(), place + (index * size_of::<Row>()) as u64);
    }
}
