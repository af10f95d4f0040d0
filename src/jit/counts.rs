//! `tusk.dump=counts`: how often native code ran each opline's slow path, and took each exit.

use super::dump::place;
use super::ir::Reason;
use crate::ffi::{OpArray, workers};
use crate::optimizer::opcodes;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOW_PATHS: usize = 1 << 17;
/// A slow path's count, then its label.
const WORDS: usize = 32;
const LINES_SHOWN: usize = 60;

pub struct Counts {
    /// Any worker may run the code that counts, so all share these.
    oplines: &'static AtomicU64,
    used: &'static AtomicU64,
    slow_paths: &'static [AtomicU64],
    exits: RefCell<FxHashMap<String, u64>>,
}

fn label(function: OpArray, index: u32) -> String {
    format!(
        "{} in {}",
        opcodes::info(function.op(index).opcode()).map_or("?", |info| info.name()),
        place(function, index)
    )
}

fn list(title: &str, counts: impl Iterator<Item = (String, u64)>) -> String {
    let mut totals = FxHashMap::<_, u64>::default();
    counts.for_each(|(label, count)| *totals.entry(label).or_default() += count);
    let mut totals: Vec<_> = totals.into_iter().map(|(label, count)| (count, label)).collect();
    totals.sort_unstable_by(|left, right| right.cmp(left));
    let lines = totals.iter().take(LINES_SHOWN).map(|(count, label)| format!("{count:12} {label}\n"));
    format!("{title}:\n{}", lines.collect::<String>())
}

impl Counts {
    pub fn new() -> io::Result<Self> {
        let words = workers::shared_counters(2 + SLOW_PATHS * WORDS)?;
        Ok(Self { oplines: &words[0], used: &words[1], slow_paths: &words[2..], exits: RefCell::default() })
    }

    pub fn oplines(&self) -> &'static AtomicU64 {
        self.oplines
    }

    /// A new counter; `None` once there is no room.
    pub fn slow_path(&self, function: OpArray, index: u32) -> Option<&'static AtomicU64> {
        let (count, words) =
            self.slow_paths.chunks(WORDS).nth(self.used.fetch_add(1, Relaxed) as usize)?.split_first()?;
        for (word, bytes) in words.iter().zip(label(function, index).as_bytes().chunks(size_of::<u64>())) {
            word.store(bytes.iter().rev().fold(0, |word, &byte| word << u8::BITS | u64::from(byte)), Relaxed);
        }
        Some(count)
    }

    pub fn exit(&self, function: OpArray, index: u32, reason: Reason) {
        *self.exits.borrow_mut().entry(format!("{}: {}", label(function, index), reason.describe())).or_default() += 1;
    }

    /// Writes what was counted since the last report.
    pub fn report(&self) {
        let read = |words: &[AtomicU64]| {
            let count = Some(words[0].swap(0, Relaxed)).filter(|&count| count != 0)?;
            let bytes =
                words[1..].iter().flat_map(|word| word.load(Relaxed).to_le_bytes()).take_while(|&byte| byte != 0);
            Some((String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned(), count))
        };
        let slow: Vec<_> =
            self.slow_paths.chunks(WORDS).take(self.used.load(Relaxed) as usize).filter_map(read).collect();
        let (oplines, handled) = (self.oplines.swap(0, Relaxed), slow.iter().map(|it| it.1).sum::<u64>());
        let opcode = |(label, count): &(String, u64)| (label.split(' ').next().unwrap_or_default().to_owned(), *count);
        let _ = write!(
            io::stderr(),
            "--- counts\n{oplines} oplines ran in native code, {handled} of them ({:.1}%) in the engine's handlers\n{}{}{}",
            100.0 * handled as f64 / oplines.max(1) as f64,
            list("handlers by opcode", slow.iter().map(opcode)),
            list("handlers by place", slow.iter().cloned()),
            list("exits", self.exits.take().into_iter()),
        );
    }
}
