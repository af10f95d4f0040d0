//! How much each space may hold.
#![forbid(unsafe_code)]

use super::mapping::page_size;

/// Each area of a space needs pages of its own.
const FEWEST_PAGES: usize = 16;
/// Where opcache keeps scripts in shared memory, few are private: they get this much, or an eighth of a larger buffer.
const PRIVATE_BESIDE_SHARED: usize = 32 << 20;
/// Under a limit on address space the buffer gets one part in this many, since the program needs the rest.
const SHARE_OF_LIMIT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacities {
    pub shared: usize,
    pub private: usize,
}

fn smallest() -> usize {
    FEWEST_PAGES * page_size()
}

impl Capacities {
    pub fn of(buffer_size: usize, has_shared_scripts: bool, address_limit: Option<usize>) -> Self {
        let size = address_limit.map_or(buffer_size, |limit| buffer_size.min(limit / SHARE_OF_LIMIT)).max(smallest());
        if has_shared_scripts {
            Self { shared: size, private: size.min(PRIVATE_BESIDE_SHARED).max(size / 8) }
        } else {
            Self { shared: smallest(), private: size }
        }
    }

    pub fn buffer_size(self) -> usize {
        self.shared.max(self.private)
    }

    /// `None` once neither can be smaller.
    pub fn halved(self) -> Option<Self> {
        let half = |size: usize| (size / 2).max(smallest());
        Some(Self { shared: half(self.shared), private: half(self.private) }).filter(|&halved| halved != self)
    }
}
