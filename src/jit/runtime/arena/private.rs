//! The private spaces. A request borrows one for its first private script, so threads that have none take no room.

use super::capacities::Capacities;
use super::mapping::Sharing;
use super::space::Space;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{io, iter, ptr};

struct Slot {
    start: usize,
    capacity: usize,
    is_lent: AtomicBool,
    /// Mapped when it is first wanted.
    space: OnceLock<io::Result<Space>>,
}

pub struct PrivateSpaces {
    slots: Vec<Slot>,
    pub span: Range<usize>,
}

fn each_capacity(capacities: Capacities) -> impl Iterator<Item = usize> {
    iter::once(capacities.private).chain(iter::repeat_n(capacities.further, capacities.further_count))
}

impl Slot {
    fn map(&self) -> io::Result<Space> {
        // SAFETY: the range was set aside for this slot, which keeps what it has mapped.
        unsafe { Space::new(self.start, self.capacity, Sharing::Private) }
    }

    fn mapped(&self) -> Option<&Space> {
        self.space.get()?.as_ref().ok()
    }
}

impl PrivateSpaces {
    pub fn size(capacities: Capacities) -> usize {
        each_capacity(capacities).map(|capacity| Space::size(capacity, Sharing::Private)).sum()
    }

    /// Maps the first, so that a refusal is known at start-up.
    ///
    /// # Safety
    /// `Self::size` bytes at `start` are reserved and unused.
    pub unsafe fn new(start: usize, capacities: Capacities) -> io::Result<Self> {
        let mut end = start;
        let slot = |capacity| {
            let start = end;
            end += Space::size(capacity, Sharing::Private);
            Slot { start, capacity, is_lent: false.into(), space: OnceLock::new() }
        };
        let mut slots: Vec<_> = each_capacity(capacities).map(slot).collect();
        slots[0].space = Ok(slots[0].map()?).into();
        Ok(Self { slots, span: start..end })
    }

    /// An empty space that is the caller's alone until `take_back`. `None` while all are lent.
    pub fn lend(&self) -> Option<&Space> {
        let mut free =
            self.slots.iter().filter(|slot| !slot.is_lent.load(Relaxed) && !slot.is_lent.swap(true, Acquire));
        free.find_map(|slot| slot.space.get_or_init(|| slot.map()).as_ref().ok())
    }

    /// No opline may lead into its code.
    pub fn take_back(&self, space: &Space) {
        space.empty();
        let slot = self.slots.iter().find(|slot| slot.mapped().is_some_and(|own| ptr::eq(own, space)));
        slot.expect("it was lent").is_lent.store(false, Release);
    }

    /// Those that have ever been lent.
    pub fn iter(&self) -> impl Iterator<Item = &Space> + Clone {
        self.slots.iter().filter_map(Slot::mapped)
    }
}
