//! Memory and locks that a server's workers share. Both must be made before the workers fork.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};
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
pub struct Locks {
    file: File,
    /// The kernel knows a lock's process only, so this counts the threads that hold each.
    holders: Mutex<BTreeMap<usize, usize>>,
}

impl Locks {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the name is terminated.
        match unsafe { libc::memfd_create(c"tusk-locks".as_ptr(), libc::MFD_CLOEXEC) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: the descriptor is new, so nothing else owns it.
            descriptor => Ok(Self { file: unsafe { File::from_raw_fd(descriptor) }, holders: Mutex::default() }),
        }
    }

    fn holders(&self) -> MutexGuard<'_, BTreeMap<usize, usize>> {
        self.holders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Any number of threads and processes may hold a lock at once.
    pub fn hold(&self, number: usize) -> io::Result<()> {
        let mut holders = self.holders();
        if !holders.contains_key(&number) {
            self.control(libc::F_SETLKW, libc::F_RDLCK, number..number + 1)?;
        }
        *holders.entry(number).or_default() += 1;
        Ok(())
    }

    /// Undoes one `hold`.
    pub fn release(&self, number: usize) {
        let mut holders = self.holders();
        match holders.remove(&number) {
            Some(count @ 2..) => drop(holders.insert(number, count - 1)),
            _ => self.unlock(number),
        }
    }

    /// `numbers` is not empty.
    pub fn is_any_held(&self, numbers: Range<usize>) -> io::Result<bool> {
        let is_held_here = self.holders().range(numbers.clone()).next().is_some();
        Ok(is_held_here || i32::from(self.control(libc::F_GETLK, libc::F_WRLCK, numbers)?.l_type) != libc::F_UNLCK)
    }

    /// Does `work` while no other thread or process does so with this number, which is not one to `hold`.
    pub fn exclusively(&self, number: usize, work: impl FnOnce()) -> io::Result<()> {
        let _other_threads_wait = self.holders();
        self.control(libc::F_SETLKW, libc::F_WRLCK, number..number + 1)?;
        work();
        self.unlock(number);
        Ok(())
    }

    fn unlock(&self, number: usize) {
        // It can only fail if the descriptor was closed, which has released the lock too.
        let _ = self.control(libc::F_SETLK, libc::F_UNLCK, number..number + 1);
    }

    fn control(&self, command: i32, kind: i32, numbers: Range<usize>) -> io::Result<libc::flock> {
        let mut lock = libc::flock {
            l_type: kind as i16,
            l_whence: libc::SEEK_SET as i16,
            l_start: numbers.start as i64,
            l_len: numbers.len() as i64,
            l_pid: 0,
        };
        // SAFETY: the locking commands take a pointer to an `flock`.
        while unsafe { libc::fcntl(self.file.as_raw_fd(), command, &mut lock) } == -1 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        Ok(lock)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_held_until_its_last_thread_lets_go() {
        let locks = Locks::new().unwrap();
        let another_process_sees = || {
            // SAFETY: the child makes one system call, and ends at once.
            unsafe {
                let (child, mut status) = (libc::fork(), 0);
                if child == 0 {
                    let lock = locks.control(libc::F_GETLK, libc::F_WRLCK, 0..8);
                    libc::_exit(lock.is_ok_and(|lock| i32::from(lock.l_type) != libc::F_UNLCK).into());
                }
                libc::waitpid(child, &mut status, 0);
                status != 0
            }
        };
        let mut seen = Vec::new();
        (0..2).for_each(|_| locks.hold(7).unwrap());
        for _ in 0..2 {
            locks.release(7);
            seen.push((locks.is_any_held(0..8).unwrap(), locks.is_any_held(0..7).unwrap(), another_process_sees()));
        }
        assert_eq!(seen, [(true, false, true), (false, false, false)]);
    }
}
