//! The entries on disk. One is written in a workshop of the process's own, sealed with a checksum, and then renamed
//! into place, so that other runs see all of it or nothing.

use super::key::Key;
use super::shortcuts::{self, Shortcuts, Source};
use super::{folder, ledger};
use crate::ffi::file_cache::Version;
use crate::ffi::{file_cache, limits};
use std::cell::OnceCell;
use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;
use xxhash_rust::xxh3::Xxh3Default;

const WORKSHOPS: &str = "tusk-workshops";
/// A workshop this old was left by a run that was killed. Were it still in use, one entry would be lost.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
/// After that the disk is taken to be full, and files are no longer optimized for nothing.
const MOST_FAILURES: u32 = 3;
const SEAL_BYTES: usize = size_of::<u128>();
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
struct Workshop {
    folder: &'static CStr,
    /// A fork gets one of its own.
    process: u32,
}

pub struct Store {
    folder: &'static CStr,
    size: u64,
    workshop: Option<Workshop>,
    /// Entries in a row that could not be written.
    failures: u32,
    buffer: Vec<u8>,
    shortcuts: OnceCell<Option<Shortcuts>>,
}

/// opcache goes on pointing at the name if the compiler bails out.
fn lasting_name(path: &Path) -> &'static CStr {
    Box::leak(CString::new(path.as_os_str().as_bytes()).expect("a path that exists has no null").into_boxed_c_str())
}

fn path_of(name: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(name.to_bytes()))
}

/// Where opcache keeps the entry called `name`.
fn entry_path(folder: &CStr, name: &[u8]) -> PathBuf {
    let parts = [folder.to_bytes(), b"/", file_cache::system_id(), name, file_cache::SUFFIX.as_bytes()];
    OsStr::from_bytes(&parts.concat()).into()
}

impl Store {
    pub fn new(folder: &Path, size: u64) -> Self {
        let (buffer, shortcuts) = Default::default();
        Self { folder: lasting_name(folder), size, workshop: None, failures: 0, buffer, shortcuts }
    }

    pub fn folder(&self) -> &'static CStr {
        self.folder
    }

    /// The key that an earlier run found for the source, and the size of its entry, if that is still as it was.
    pub fn recall(&self, source: Source) -> Option<(Key, usize)> {
        let version_of = |key: Key| Some(fs::metadata(entry_path(self.folder, &key.name())).ok()?.into());
        self.shortcuts()?.find(source, version_of).map(|(key, size)| (key, size as usize))
    }

    fn shortcuts(&self) -> Option<&Shortcuts> {
        self.shortcuts.get_or_init(|| Shortcuts::open(path_of(self.folder), self.size)).as_ref()
    }

    /// The size of the entry, if it is there, whole, and was written under this key. `recall` then knows the source.
    pub fn check(&mut self, key: Key, source: Option<Source>) -> io::Result<usize> {
        let mut file =
            File::options().read(true).custom_flags(libc::O_NONBLOCK).open(entry_path(self.folder, &key.name()))?;
        let version = Version::from(file.metadata()?);
        let source = source.filter(|_| shortcuts::has_settled(version) && limits::file_size().is_none());
        let body = (version.size as usize).checked_sub(SEAL_BYTES).ok_or(ErrorKind::UnexpectedEof)?;
        let (checksum, seal) = self.read(&mut file, body, SEAL_BYTES)?;
        (*seal == (checksum ^ key.0).to_le_bytes()).then_some(()).ok_or(ErrorKind::InvalidData)?;
        if let Some((source, shortcuts)) = source.and_then(|source| Some((source, self.shortcuts()?))) {
            shortcuts.add(source, key, version);
        }
        Ok(version.size as usize)
    }

    /// The checksum of the first `body` bytes, and the `tail` bytes after them.
    fn read(&mut self, file: &mut File, mut body: usize, tail: usize) -> io::Result<(u128, &[u8])> {
        let mut hasher = Xxh3Default::new();
        self.buffer.resize(self.buffer.len().max(body.min(BUFFER_BYTES) + tail), 0);
        while body > BUFFER_BYTES {
            file.read_exact(&mut self.buffer[..BUFFER_BYTES])?;
            hasher.update(&self.buffer[..BUFFER_BYTES]);
            body -= BUFFER_BYTES;
        }
        file.read_exact(&mut self.buffer[..body + tail])?;
        hasher.update(&self.buffer[..body]);
        Ok((hasher.digest128(), &self.buffer[body..body + tail]))
    }

    fn own_workshop(&self) -> Option<&'static CStr> {
        self.workshop.filter(|workshop| workshop.process == process::id()).map(|workshop| workshop.folder)
    }

    /// Where opcache is to write a new entry. `None` if nothing can be written.
    pub fn workshop(&mut self) -> Option<&'static CStr> {
        if self.failures >= MOST_FAILURES || limits::file_size().is_some() {
            return None;
        }
        self.own_workshop().or_else(|| self.open_workshop().inspect_err(|_| self.failures += 1).ok())
    }

    fn open_workshop(&mut self) -> io::Result<&'static CStr> {
        let (all, process) = (path_of(self.folder).join(WORKSHOPS), process::id());
        for other in fs::read_dir(&all).into_iter().flatten().flatten() {
            if other.metadata()?.modified()?.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                // Another run may be removing it too.
                let _ = fs::remove_dir_all(other.path());
            }
        }
        // Containers that share a folder have the same process ids.
        let own = all.join(format!("{:016x}", RandomState::new().hash_one(process)));
        folder::create(&own)?;
        Ok(self.workshop.insert(Workshop { folder: lasting_name(&own), process }).folder)
    }

    /// Makes an entry of what opcache has written for the file at `source`.
    pub fn publish(&mut self, source: &[u8], key: Key) -> io::Result<()> {
        let draft = entry_path(self.own_workshop().ok_or(ErrorKind::NotFound)?, source);
        let outcome = self.seal(&draft, key);
        self.failures = if outcome.is_ok() { 0 } else { self.failures + 1 };
        if outcome.is_err() {
            // opcache may have written none.
            let _ = fs::remove_file(draft);
        }
        outcome
    }

    fn seal(&mut self, draft: &Path, key: Key) -> io::Result<()> {
        let mut file = File::options().read(true).append(true).open(draft)?;
        let body = file.metadata()?.len() as usize;
        let checksum = self.read(&mut file, body, 0)?.0;
        file.write_all(&(checksum ^ key.0).to_le_bytes())?;
        ledger::make_room(path_of(self.folder), (body + SEAL_BYTES) as u64, self.size)?;
        let entry = entry_path(self.folder, &key.name());
        fs::rename(draft, &entry).or_else(|_| {
            folder::create(entry.parent().expect("an entry is in a folder"))?;
            fs::rename(draft, &entry)
        })
    }

    pub fn clean_up(&mut self) -> io::Result<()> {
        let own = self.own_workshop();
        self.workshop = None;
        own.map_or(Ok(()), |workshop| fs::remove_dir_all(path_of(workshop)))
    }
}
