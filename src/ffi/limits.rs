//! What the system allows this process, and how much CPU time it has had.

use std::time::Duration;

fn limit(resource: libc::__rlimit_resource_t) -> Option<usize> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only writes the limit.
    let status = unsafe { libc::getrlimit(resource, &raw mut limit) };
    (status == 0 && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as usize)
}

/// The size of the calling thread's stack, which for a process's first is `ulimit -s`. `None` where there is no limit.
pub fn stack() -> Option<usize> {
    // SAFETY: the attributes are valid when zeroed, and are read and destroyed only once they have been filled.
    unsafe {
        if libc::gettid() == libc::getpid() {
            return limit(libc::RLIMIT_STACK);
        }
        let (mut attributes, mut size) = (std::mem::zeroed(), 0);
        (libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0).then_some(())?;
        libc::pthread_attr_getstacksize(&attributes, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        Some(size)
    }
}

/// `ulimit -f`, in bytes. A write past it kills the process.
pub fn file_size() -> Option<usize> {
    limit(libc::RLIMIT_FSIZE)
}

/// The lesser of `ulimit -v` and `ulimit -d`, which both count memory that is reserved and never used.
pub fn address_space() -> Option<usize> {
    limit(libc::RLIMIT_AS).into_iter().chain(limit(libc::RLIMIT_DATA)).min()
}

/// Of the calling thread. It starts again from zero in a forked child.
pub fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes the time.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
