//! Interrupts PHP at steps of its CPU time, and tells what it was running.

use super::fingerprint::Reader;
use super::sys;
use std::ffi::{c_int, c_void};
use std::mem::{offset_of, zeroed};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::{io, process, ptr};

/// It does nothing by default, so a late one is harmless, and neither PHP nor its servers use it.
const SIGNAL: c_int = libc::SIGURG;
/// Linux's clock of this thread's time in user mode. It does not advance in a system call, so none is cut short.
const USER_TIME: libc::clockid_t = -3;
/// The kernel looks at the clock only at its own ticks, which are usually longer.
const STEP: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 1_000_000 };
const MOST_BUILTIN_FRAMES: usize = 8;

pub struct Sample {
    /// The fingerprint of the innermost user function that has a frame.
    pub function: Option<u64>,
    pub is_in_builtin: bool,
    pub instruction: usize,
}

static RECEIVER: OnceLock<fn(Sample)> = OnceLock::new();
static GLOBALS: AtomicUsize = AtomicUsize::new(0);
/// A timer is not inherited: this is the process that has one.
static OWNER: AtomicU32 = AtomicU32::new(0);
static TIMER: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Does nothing if this process is being sampled. `receiver` runs in a signal handler.
pub fn start(receiver: fn(Sample)) -> io::Result<()> {
    if OWNER.load(Relaxed) == process::id() {
        return Ok(());
    }
    RECEIVER.get_or_init(|| receiver);
    super::engine::locate_globals();
    GLOBALS.store(super::engine::globals().addr(), Relaxed);
    let check = |status| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: both structs are valid when zeroed, and the handler has the signature that its flag announces.
    unsafe {
        let action = libc::sigaction {
            sa_sigaction: on_signal as *const () as usize,
            sa_flags: libc::SA_SIGINFO | libc::SA_RESTART,
            ..zeroed()
        };
        check(libc::sigaction(SIGNAL, &action, ptr::null_mut()))?;
        let (mut event, mut timer) = (zeroed::<libc::sigevent>(), ptr::null_mut());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, SIGNAL);
        event.sigev_notify_thread_id = libc::gettid();
        check(libc::timer_create(USER_TIME, &mut event, &mut timer))?;
        TIMER.store(timer, Relaxed);
        OWNER.store(process::id(), Relaxed);
        check(libc::timer_settime(timer, 0, &libc::itimerspec { it_interval: STEP, it_value: STEP }, ptr::null_mut()))
    }
}

/// This process's time in user mode, in microseconds. The timer's own clock only counts ticks.
pub fn user_time() -> u64 {
    // SAFETY: the struct is valid when zeroed, and the call, which a signal handler may make, only writes it.
    let time = unsafe {
        let mut usage = zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_utime
    };
    time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64
}

/// Call before the library is unloaded.
pub fn stop() {
    let owner = OWNER.swap(0, Relaxed);
    // SAFETY: the timer is this process's, and is not used again.
    unsafe {
        if owner != 0 {
            libc::signal(SIGNAL, libc::SIG_DFL);
            if owner == process::id() {
                libc::timer_delete(TIMER.load(Relaxed));
            }
        }
    }
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes the interrupted context; `errno` is this thread's, and gets its value back.
    unsafe {
        let errno = *libc::__errno_location();
        let (function, is_in_builtin) = running_function().unzip();
        let (is_in_builtin, instruction) = (is_in_builtin == Some(true), instruction_of(&*context));
        if let Some(receiver) = RECEIVER.get() {
            receiver(Sample { function, is_in_builtin, instruction });
        }
        *libc::__errno_location() = errno;
    }
}

#[cfg(target_arch = "x86_64")]
fn instruction_of(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize
}

#[cfg(target_arch = "aarch64")]
fn instruction_of(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// There is no native code to tell apart.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn instruction_of(_: &libc::ucontext_t) -> usize {
    0
}

/// The engine may be halfway through changing frames, so nothing here is trusted.
fn running_function() -> Option<(u64, bool)> {
    let current = GLOBALS.load(Relaxed) + offset_of!(sys::zend_executor_globals, current_execute_data);
    // SAFETY: every read is checked, and of numbers and pointers.
    unsafe {
        let mut address = Reader::Checked.read(current as *const *mut sys::zend_execute_data)?;
        for depth in 0..MOST_BUILTIN_FRAMES {
            let frame = Reader::Checked.read(address)?;
            let kind = Reader::Checked.read(frame.func.cast::<u8>());
            if kind.is_some_and(|kind| u32::from(kind) != sys::ZEND_INTERNAL_FUNCTION) {
                return Some((Reader::Checked.fingerprint(frame.func.cast())?, depth != 0));
            }
            address = frame.prev_execute_data;
        }
    }
    None
}
