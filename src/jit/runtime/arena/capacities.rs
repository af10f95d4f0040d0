//! How much each space may hold.
#![forbid(unsafe_code)]

use super::mapping::page_size;
use crate::ffi::threads::IS_THREAD_SAFE;

/// Each area of a space needs pages of its own.
const FEWEST_PAGES: usize = 16;
/// Where opcache keeps scripts in shared memory, few are private: they get this much, or an eighth of a larger buffer.
const PRIVATE_BESIDE_SHARED: usize = 32 << 20;
/// Under a limit on address space the buffer gets one part in this many, since the program needs the rest.
const SHARE_OF_LIMIT: usize = 32;
/// So many more threads can have private code at once, or as few where address space is short.
const MOST_THREADS: usize = 128;
const FEWEST_THREADS: usize = 8;
/// Each of them gets this share of the buffer's size.
const SHARE_OF_THREAD: usize = 32;
const LEAST_OF_THREAD: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacities {
    pub shared: usize,
    pub private: usize,
    /// Of each private space after the first, which only a thread-safe build has.
    pub further: usize,
    pub further_count: usize,
}

fn smallest() -> usize {
    FEWEST_PAGES * page_size()
}

impl Capacities {
    pub fn of(buffer_size: usize, has_shared_scripts: bool, address_limit: Option<usize>) -> Self {
        let size = address_limit.map_or(buffer_size, |limit| buffer_size.min(limit / SHARE_OF_LIMIT)).max(smallest());
        let (shared, private) = match has_shared_scripts {
            true => (size, size.min(PRIVATE_BESIDE_SHARED).max(size / 8)),
            false => (smallest(), size),
        };
        let further = (size / SHARE_OF_THREAD).max(LEAST_OF_THREAD).min(private);
        let threads = if address_limit.is_some() { FEWEST_THREADS } else { MOST_THREADS };
        Self { shared, private, further, further_count: if IS_THREAD_SAFE { threads } else { 0 } }
    }

    pub fn buffer_size(self) -> usize {
        self.shared.max(self.private)
    }

    /// The threads' spaces give way before the buffer does. `None` once nothing can be smaller.
    pub fn halved(self) -> Option<Self> {
        let half = |size: usize| (size / 2).max(smallest());
        let further = half(self.further);
        if self.further_count != 0 && further >= LEAST_OF_THREAD && further < self.further {
            return Some(Self { further, ..self });
        }
        if self.further_count > FEWEST_THREADS {
            return Some(Self { further_count: self.further_count / 2, ..self });
        }
        let (shared, private) = (half(self.shared), half(self.private));
        Some(Self { shared, private, further: self.further.min(private), ..self }).filter(|&halved| halved != self)
    }
}
