//! Memory and locks that a server's workers share. Both must be made before the workers fork.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::AtomicU64;
use std::{io, ptr, slice};

/// Zeroed counters that live as long as the process.
pub fn shared_counters(count: usize) -> io::Result<&'static [AtomicU64]> {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping, at an address of the kernel's choice.
    let memory = unsafe { libc::mmap(ptr::null_mut(), count * size_of::<AtomicU64>(), protection, flags, -1, 0) };
    if memory == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the mapping is aligned, zeroed and never unmapped.
    Ok(unsafe { slice::from_raw_parts(memory.cast(), count) })
}

/// A lock for every number. The kernel releases those of a process that dies.
pub struct Locks(File);

impl Locks {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the name is terminated.
        match unsafe { libc::memfd_create(c"tusk-locks".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: the descriptor is new, so nothing else owns it.
            descriptor => Ok(Self(unsafe { File::from_raw_fd(descriptor) })),
        }
    }

    /// Waits for the lock.
    pub fn acquire(&self, number: usize) -> io::Result<()> {
        self.control(libc::F_SETLKW, libc::F_WRLCK, number, 1).map(drop)
    }

    /// Releases every lock that this process holds.
    pub fn release_all(&self) {
        // It can only fail if the descriptor was closed, which has released them too.
        let _ = self.control(libc::F_SETLK, libc::F_UNLCK, 0, 0);
    }

    pub fn is_held_by_another(&self, number: usize) -> io::Result<bool> {
        self.control(libc::F_GETLK, libc::F_WRLCK, number, 1).map(|lock| i32::from(lock.l_type) != libc::F_UNLCK)
    }

    fn control(&self, command: i32, kind: i32, start: usize, length: i64) -> io::Result<libc::flock> {
        let mut lock = libc::flock {
            l_type: kind as i16,
            l_whence: libc::SEEK_SET as i16,
            l_start: start as i64,
            l_len: length,
            l_pid: 0,
        };
        // SAFETY: the locking commands take a pointer to an `flock`.
        while unsafe { libc::fcntl(self.0.as_raw_fd(), command, &mut lock) } == -1 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        Ok(lock)
    }
}
