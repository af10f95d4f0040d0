//! `tusk.dump=counts`: how often native code ran each opline's slow path, and took each exit.

use crate::ffi::{OpArray, workers};
use crate::jit::ir::Reason;
use crate::optimizer::opcodes;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SLOW_PATHS: usize = 1 << 17;
/// A slow path's count, its opcode, then its place.
const WORDS: usize = 32;
const LINES_SHOWN: usize = 60;

pub struct Counts {
    /// Any worker may run the code that counts, so all share these.
    oplines: &'static AtomicU64,
    used: &'static AtomicU64,
    slow_paths: &'static [AtomicU64],
    exits: Mutex<FxHashMap<String, u64>>,
}

/// What has been counted since the last report.
pub struct Totals {
    pub oplines: u64,
    /// How many of them went to the engine's handlers, by opcode.
    pub handlers: BTreeMap<&'static str, u64>,
}

struct SlowPath {
    count: &'static AtomicU64,
    opcode: &'static AtomicU64,
    place: &'static [AtomicU64],
}

impl SlowPath {
    fn at(words: &'static [AtomicU64]) -> Self {
        Self { count: &words[0], opcode: &words[1], place: &words[2..] }
    }

    fn opcode_name(&self) -> &'static str {
        opcode_name(self.opcode.load(Relaxed) as u32)
    }

    fn label(&self) -> String {
        let bytes = self.place.iter().flat_map(|word| word.load(Relaxed).to_le_bytes()).take_while(|&byte| byte != 0);
        format!("{} in {}", self.opcode_name(), String::from_utf8_lossy(&bytes.collect::<Vec<_>>()))
    }
}

fn opcode_name(opcode: u32) -> &'static str {
    opcodes::info(opcode).map_or("?", |info| info.name())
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
        Ok(Self { oplines: &words[0], used: &words[1], slow_paths: &words[2..], exits: Mutex::default() })
    }

    pub fn oplines(&self) -> &'static AtomicU64 {
        self.oplines
    }

    /// A new counter; `None` once there is no room.
    pub fn slow_path(&self, function: OpArray, index: u32) -> Option<&'static AtomicU64> {
        let path = SlowPath::at(self.slow_paths.chunks(WORDS).nth(self.used.fetch_add(1, Relaxed) as usize)?);
        path.opcode.store(function.op(index).opcode().into(), Relaxed);
        for (word, bytes) in path.place.iter().zip(function.place(index).as_bytes().chunks(size_of::<u64>())) {
            word.store(bytes.iter().rev().fold(0, |word, &byte| word << u8::BITS | u64::from(byte)), Relaxed);
        }
        Some(path.count)
    }

    pub fn exit(&self, function: OpArray, index: u32, reason: Reason) {
        let opcode = opcode_name(function.op(index).opcode());
        let label = format!("{opcode} in {}: {}", function.place(index), reason.describe());
        *self.exits().entry(label).or_default() += 1;
    }

    fn exits(&self) -> MutexGuard<'_, FxHashMap<String, u64>> {
        self.exits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn taken_paths(&self) -> impl Iterator<Item = SlowPath> {
        let used = self.slow_paths.chunks(WORDS).take(self.used.load(Relaxed) as usize);
        used.map(SlowPath::at).filter(|path| path.count.load(Relaxed) != 0)
    }

    pub fn totals(&self) -> Totals {
        let mut handlers = BTreeMap::new();
        for path in self.taken_paths() {
            *handlers.entry(path.opcode_name()).or_default() += path.count.load(Relaxed);
        }
        Totals { oplines: self.oplines.load(Relaxed), handlers }
    }

    /// Writes what was counted since the last report.
    pub fn report(&self) {
        let take = |path: SlowPath| {
            let count = path.count.swap(0, Relaxed);
            (path, count)
        };
        let slow: Vec<_> = self.taken_paths().map(take).collect();
        let (oplines, handled) = (self.oplines.swap(0, Relaxed), slow.iter().map(|it| it.1).sum::<u64>());
        let _ = write!(
            io::stderr(),
            "--- counts\n{oplines} oplines ran in native code, {handled} of them ({:.1}%) in the engine's handlers\n{}{}{}",
            100.0 * handled as f64 / oplines.max(1) as f64,
            list("handlers by opcode", slow.iter().map(|(path, count)| (path.opcode_name().to_owned(), *count))),
            list("handlers by place", slow.iter().map(|(path, count)| (path.label(), *count))),
            list("exits", self.exits().drain()),
        );
    }
}
