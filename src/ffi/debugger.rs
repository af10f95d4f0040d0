//! What outside tools watch in a process: gdb's list of compiled code, and the mapping that marks a jitdump file.

use super::sys;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::{ptr, slice};

/// Adds an object file to the engine's list, which gdb watches.
pub fn register_with_gdb(object: &[u8]) {
    // SAFETY: the engine copies the bytes.
    unsafe { sys::zend_gdb_register_code(object.as_ptr().cast(), object.len()) };
}

pub fn unregister_all_with_gdb() {
    // SAFETY: only frees those copies.
    unsafe { sys::zend_gdb_unregister_all() };
}

/// A struct of an ELF file. None of them has padding.
pub trait ElfPart: Sized {
    fn bytes(&self) -> &[u8] {
        // SAFETY: every byte belongs to a number.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), size_of::<Self>()) }
    }
}

impl ElfPart for libc::Elf64_Ehdr {}
impl ElfPart for libc::Elf64_Shdr {}
impl ElfPart for libc::Elf64_Sym {}

/// An address among the interpreter's handlers.
pub fn inside_interpreter() -> usize {
    // SAFETY: the engine's halt opline is static. A debugger looks one byte before a return address.
    unsafe { (*sys::zend_get_halt_op()).handler.addr() + 1 }
}

/// `perf record` learns of a jitdump file by seeing it mapped as code. The mapping is never used.
pub fn announce_to_perf(file: &File) {
    // SAFETY: a new mapping, at an address of the kernel's choice.
    unsafe {
        libc::mmap(ptr::null_mut(), 1, libc::PROT_READ | libc::PROT_EXEC, libc::MAP_PRIVATE, file.as_raw_fd(), 0)
    };
}

/// In nanoseconds, on the clock of `perf record -k mono`.
pub fn monotonic_time() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is only written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
