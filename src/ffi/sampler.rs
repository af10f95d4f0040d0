//! Interrupts each thread of PHP at steps of its CPU time, and tells what it was running.

use super::fingerprint::Reader;
use super::threads::per_thread;
use super::{Published, engine, sys};
use std::cell::RefCell;
use std::ffi::c_int;
use std::mem::{offset_of, zeroed};
use std::sync::{Mutex, PoisonError};
use std::{io, process, ptr};

/// It does nothing by default, so a late one is harmless. Go uses it too, so FrankenPHP's are passed on.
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

struct Handling {
    receiver: fn(Sample),
    /// What was done with the signal before.
    earlier: libc::sigaction,
}

static HANDLING: Published<Handling> = Published::none();

struct Timer {
    id: libc::timer_t,
    /// A timer is not inherited: this is the process that has it.
    owner: u32,
}

impl Drop for Timer {
    fn drop(&mut self) {
        if self.owner == process::id() {
            // SAFETY: the timer is this process's, and is not used again.
            unsafe { libc::timer_delete(self.id) };
        }
    }
}

per_thread! {
    static TIMER: RefCell<Option<Timer>> = RefCell::new(None);
}

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Does nothing if this thread is being sampled. `receiver` runs in a signal handler.
pub fn start(receiver: fn(Sample)) -> io::Result<()> {
    if TIMER.borrow().as_ref().is_some_and(|timer| timer.owner == process::id()) {
        return Ok(());
    }
    handle_signal(receiver)?;
    // SAFETY: the struct is valid when zeroed, and the timer is set only once it has been made.
    unsafe {
        let (mut event, mut id) = (zeroed::<libc::sigevent>(), ptr::null_mut());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, SIGNAL);
        event.sigev_notify_thread_id = libc::gettid();
        check(libc::timer_create(USER_TIME, &mut event, &mut id))?;
        TIMER.replace(Some(Timer { id, owner: process::id() }));
        check(libc::timer_settime(id, 0, &libc::itimerspec { it_interval: STEP, it_value: STEP }, ptr::null_mut()))?;
        // Apache's threads start with the signal blocked.
        let mut signals = zeroed();
        libc::sigaddset(&mut signals, SIGNAL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut());
    }
    Ok(())
}

fn handle_signal(receiver: fn(Sample)) -> io::Result<()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _held = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let handler = on_signal as *const () as usize;
    // SAFETY: the struct is valid when zeroed, and the handler has the signature that its flag announces.
    unsafe {
        let mut earlier = zeroed();
        check(libc::sigaction(SIGNAL, ptr::null(), &mut earlier))?;
        if earlier.sa_sigaction == handler {
            return Ok(());
        }
        HANDLING.set(Some(Handling { receiver, earlier }));
        // Go's own stacks are too small for a handler, which must ask for the thread's spare one.
        let sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | earlier.sa_flags & libc::SA_ONSTACK;
        let action = libc::sigaction { sa_sigaction: handler, sa_flags, sa_mask: earlier.sa_mask, ..zeroed() };
        check(libc::sigaction(SIGNAL, &action, ptr::null_mut()))
    }
}

/// This thread's time in user mode, in microseconds. The timer's own clock only counts ticks.
pub fn user_time() -> u64 {
    // SAFETY: the struct is valid when zeroed, and the call, which a signal handler may make, only writes it.
    let time = unsafe {
        let mut usage = zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_utime
    };
    time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64
}

/// Call before the library is unloaded. Other threads' timers end with their state.
pub fn stop() {
    TIMER.take();
    if let Some(handling) = HANDLING.get() {
        // SAFETY: the kernel gave us this action.
        unsafe { libc::sigaction(SIGNAL, &handling.earlier, ptr::null_mut()) };
    }
}

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut libc::ucontext_t);

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    let Some(Handling { receiver, earlier }) = HANDLING.get() else { return };
    // SAFETY: the kernel passes the signal's cause and the interrupted context, as it would to the earlier handler,
    // which may ignore them. `errno` is this thread's, and gets its value back.
    unsafe {
        if (*info).si_code != libc::SI_TIMER {
            if ![libc::SIG_DFL, libc::SIG_IGN].contains(&earlier.sa_sigaction) {
                std::mem::transmute::<usize, Handler>(earlier.sa_sigaction)(signal, info, context);
            }
            return;
        }
        let errno = *libc::__errno_location();
        let (function, is_in_builtin) = running_function().unzip();
        receiver(Sample {
            function,
            is_in_builtin: is_in_builtin == Some(true),
            instruction: instruction_of(&*context),
        });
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
    let current = engine::globals().addr() + offset_of!(sys::zend_executor_globals, current_execute_data);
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
