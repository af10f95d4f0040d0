//! What the optimizer changed in each function: a ring that all workers share. A function carries the ticket of its row.

use crate::ffi::threads::per_thread;
use crate::ffi::{OpArray, debugger, unit, workers};
use crate::optimizer::PASS_NAMES;
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const ROWS: usize = 1 << 17;
const COUNTS_PER_WORD: usize = 4;
/// The ticket, the number of oplines before, and the counts.
const ROW_WORDS: usize = 2 + PASS_NAMES.len().div_ceil(COUNTS_PER_WORD);

struct Ring {
    /// The number of tickets given out, and then the rows.
    words: &'static [AtomicU64],
    /// Tickets reach other processes through opcache's file cache, and must mean nothing there.
    first_ticket: usize,
}

impl Ring {
    fn row(&self, ticket: usize) -> &[AtomicU64] {
        &self.words[1 + ticket.wrapping_sub(self.first_ticket) % ROWS * ROW_WORDS..][..ROW_WORDS]
    }
}

static RING: OnceLock<Ring> = OnceLock::new();

per_thread! {
    /// Top-level code has no room for its ticket.
    static LATEST_TOP_LEVEL: Cell<usize> = Cell::new(0);
}

pub struct Changes {
    pub oplines_before: u32,
    /// Only the passes that changed something.
    pub passes: Vec<(&'static str, u32)>,
}

/// Call before workers fork.
pub fn start() {
    if RING.get().is_none()
        && let Ok(words) = workers::shared_counters(1 + ROWS * ROW_WORDS)
    {
        let first_ticket = debugger::monotonic_time().swap_bytes() as usize >> (unit::FLAG_BITS + 1);
        RING.get_or_init(|| Ring { words, first_ticket });
    }
}

/// Returns the ticket. The function still has its original code.
pub fn remember(function: OpArray, changes: &[u32; PASS_NAMES.len()]) -> usize {
    start();
    let Some(ring) = RING.get() else { return 0 };
    let ticket = ring.first_ticket + ring.words[0].fetch_add(1, Relaxed) as usize;
    let row = ring.row(ticket);
    row[0].store(ticket as u64, Relaxed);
    row[1].store(function.op_count().into(), Relaxed);
    for (word, counts) in row[2..].iter().zip(changes.chunks(COUNTS_PER_WORD)) {
        word.store(
            counts.iter().rfold(0, |word, &count| word << u16::BITS | u64::from(count.min(u16::MAX.into()))),
            Relaxed,
        );
    }
    if function.function_name().is_none() {
        LATEST_TOP_LEVEL.set(ticket);
    }
    ticket
}

/// The ticket of the top-level code that this thread has just optimized.
pub fn take_top_level_ticket() -> Option<usize> {
    Some(LATEST_TOP_LEVEL.replace(0)).filter(|&ticket| ticket != 0)
}

/// `None` for a ticket of another server's, or one whose row has been used again.
pub fn recall(ticket: usize) -> Option<Changes> {
    let row = Some(RING.get()?.row(ticket)).filter(|row| row[0].load(Relaxed) == ticket as u64)?;
    let count = |pass: usize| {
        let word = row[2 + pass / COUNTS_PER_WORD].load(Relaxed);
        u32::from((word >> (pass % COUNTS_PER_WORD * u16::BITS as usize)) as u16)
    };
    let passes = PASS_NAMES.iter().enumerate().map(|(pass, &name)| (name, count(pass)));
    Some(Changes { oplines_before: row[1].load(Relaxed) as u32, passes: passes.filter(|pass| pass.1 != 0).collect() })
}
