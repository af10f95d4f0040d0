//! Reads a function's notes and profile, for `tusk_explain()`.

use super::expressions::Expression;
use super::facts::{self, Kind, Manner};
use super::wording;
use crate::ffi::{OpArray, engine, sys};
use crate::jit::abi::EntryHeader;
use crate::jit::compiler::log::{NotInlined, REFUSALS};
use crate::jit::config::{Residence, Trigger};
use crate::jit::decline::Decline;
use crate::jit::entries;
use crate::jit::entries::EntryKind;
use crate::jit::profile::{Port, Record, Seen};
use crate::jit::runtime::{handlers, records, state::server};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Traits};
use nanoserde::{DeBin, SerBin};
use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

/// A place where the interpreter enters native code, or was meant to.
pub struct Entry {
    pub kind: &'static str,
    pub line: u32,
    pub compilations: u32,
    /// `None` where nothing was compiled.
    pub mode: Option<&'static str>,
    pub tier: Option<&'static str>,
    pub is_native: bool,
    pub code_bytes: u32,
    pub failure: Option<&'static str>,
}

#[derive(Clone, Hash, SerBin, DeBin)]
pub struct Call {
    pub line: u32,
    pub callee: String,
    /// Why it is not inlined.
    pub refusal: Option<String>,
}

pub struct Exit {
    /// The function that was asked about, or one that is inlined into it.
    pub function: String,
    pub file: String,
    pub line: u32,
    pub count: u64,
    pub reason: String,
}

#[derive(Default)]
pub struct Explanation {
    pub state: String,
    pub is_inlined: bool,
    pub entries: Vec<Entry>,
    pub calls: Vec<Call>,
    /// The most frequent first.
    pub exits: Vec<Exit>,
}

pub(super) fn kind_name(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Function => "function",
        EntryKind::Loop => "loop",
        EntryKind::Resume => "resume",
    }
}

/// A `for` or a `while` is entered at its body, and has its own line at the test that jumps back.
pub(super) fn entry_line(function: OpArray, entry: u32) -> u32 {
    let is_loop = entries::kind(function, entry) == EntryKind::Loop;
    let latches =
        (entry..function.op_count()).filter(|&from| is_loop && opcodes::jump_targets(function, from).contains(&entry));
    latches.map(|latch| function.op(latch).line()).fold(function.op(entry).line(), u32::min)
}

/// Call only where the JIT has started.
pub fn explain(function: OpArray) -> Explanation {
    let record = records::find(function);
    let mut explanation = record.map_or_else(Explanation::default, |record| Explanation {
        state: String::new(),
        is_inlined: facts::of_kind(record, Kind::Inlined).next().is_some(),
        entries: entries(function, record),
        calls: calls(function, record).into_iter().map(|(call, _)| call).collect(),
        exits: exits(function, record),
    });
    let is_excluded = record.is_some_and(|it| it.is_excluded.load(Relaxed)) || (server().config.is_excluded)(function);
    explanation.state = state(&explanation, is_excluded, handlers::residence(function).unwrap_or(Residence::Private));
    explanation
}

fn state(Explanation { entries, is_inlined, .. }: &Explanation, is_excluded: bool, residence: Residence) -> String {
    let (config, compiled) = (&server().config, || entries.iter().filter(|entry| entry.compilations != 0));
    let cause = match entries.iter().find_map(|entry| entry.failure) {
        _ if is_excluded => "tusk.jit_exclude or opcache_jit_blacklist() excludes it".into(),
        _ if compiled().any(|entry| entry.kind == "function") => return "compiled".into(),
        _ if compiled().any(|entry| entry.kind == "loop") => return "compiled from a loop".into(),
        _ if compiled().next().is_some() => return "compiled from where it resumes".into(),
        _ if *is_inlined => return "inlined into its callers".into(),
        Some(failure) => format!("compiling it failed ({failure})"),
        None if config.bisect_limit.is_some_and(|limit| server().arena.pool.compiled.load(Relaxed) >= limit) => {
            "tusk.jit_bisect_limit was reached".into()
        }
        None if config.trigger == Trigger::Profile => {
            "it was not among the first request's most called functions".into()
        }
        None => {
            let (calls, iterations) = (config.thresholds(residence).calls, config.hot_loop);
            format!("it is not hot yet, which takes {calls} calls or {iterations} iterations of a loop")
        }
    };
    format!("interpreted: {cause}")
}

fn entries(function: OpArray, record: &Record) -> Vec<Entry> {
    let mut all = entries::all(function);
    all.sort_unstable();
    let describe = |(index, entry_kind)| {
        let note = |kind| facts::of_kind(record, kind).find(|note| note.topic().opline == index);
        let (compiled, declined) = (note(Kind::Compiled), note(Kind::Declined));
        let manner = compiled.map(|note| Manner::from_bits_retain(note.code.load(Relaxed)));
        compiled.or(declined).map(|_| Entry {
            kind: kind_name(entry_kind),
            line: entry_line(function, index),
            compilations: compiled.map_or(0, |note| note.count.load(Relaxed)),
            mode: manner.map(Manner::mode),
            tier: manner.map(Manner::tier),
            is_native: handlers::header(function.op(index)).is_some_and(EntryHeader::is_native),
            code_bytes: compiled.map_or(0, |note| note.detail.load(Relaxed)),
            failure: declined.map(|note| Decline::ALL[usize::from(note.code.load(Relaxed))].name()),
        })
    };
    all.into_iter().filter_map(describe).collect()
}

/// The user functions that were recorded at an opline, each with its note's code if inlining was considered.
fn callees(function: OpArray, record: &Record, index: u32) -> Vec<(OpArray<'static>, Option<u8>)> {
    let verdict = |callee: OpArray| {
        let topic = (index, facts::key_of(callee.opcodes_address()));
        let note = facts::of_kind(record, Kind::Call).find(|note| (note.topic().opline, note.topic().key) == topic);
        note.map(|note| note.code.load(Relaxed))
    };
    let recorded = record.sites()[index as usize].callees(function.op(index));
    recorded.into_iter().filter_map(|callee| callee.code()).map(|callee| (callee, verdict(callee))).collect()
}

const OTHER_TARGET: &str = "the call reaches many functions, or one that is built in or outside opcache's cache";

/// Why the region builder never asked whether to inline a recorded call.
fn obstacle(seen: Seen, callee: OpArray) -> &'static str {
    if engine::calls_are_watched() {
        "another extension watches calls"
    } else if callee.has_flag(sys::ZEND_ACC_VARIADIC) {
        REFUSALS[NotInlined::NeedsFrame as usize]
    } else if seen.contains(Seen::OTHER_TARGET) {
        OTHER_TARGET
    } else {
        "the call is outside the compiled code, or has named, unpacked or extra arguments"
    }
}

/// Each with its callee, if that was recorded.
pub(super) fn calls(function: OpArray, record: &Record) -> Vec<(Call, Option<OpArray<'static>>)> {
    let has_code =
        [Kind::Compiled, Kind::Inlined].into_iter().any(|kind| facts::of_kind(record, kind).next().is_some());
    let refusal = |code: u8| code.checked_sub(1).map(|refusal| REFUSALS[usize::from(refusal)]);
    let mut calls = Vec::new();
    for index in (0..function.op_count()).filter(|_| has_code) {
        let (here, callees) = (Expression::at(function, index), callees(function, record, index));
        let call = |callee, refusal: Option<&str>| Call {
            line: here.op().line(),
            callee,
            refusal: refusal.map(str::to_owned),
        };
        for &(callee, verdict) in &callees {
            let refusal =
                verdict.map_or_else(|| Some(obstacle(record.sites()[index as usize].seen(), callee)), refusal);
            calls.push((call(callee.display_name(), refusal), Some(callee)));
        }
        // A call whose target was not recorded, or a property's hook.
        if callees.is_empty() && (here.has(Traits::ENDS_CALL) || here.op().opcode() == sys::ZEND_FETCH_OBJ_R) {
            let note = facts::of_kind(record, Kind::Call).find(|note| note.topic().opline == index);
            let is_unknown =
                here.has(Traits::ENDS_CALL) && record.sites()[index as usize].seen().contains(Seen::OTHER_TARGET);
            if let Some(refusal) =
                note.map(|note| refusal(note.code.load(Relaxed))).or(is_unknown.then_some(Some(OTHER_TARGET)))
            {
                calls.push((call(here.whole().unwrap_or_default().trim_end_matches("()").to_owned(), refusal), None));
            }
        }
    }
    calls
}

/// The line, name and types of each value that arithmetic has met with several, not counting null.
pub(super) fn mixed_types(function: OpArray, record: &Record) -> Vec<(u32, String, String)> {
    use sys::*;
    let mut mixed = Vec::new();
    for (index, site) in (0..).zip(record.sites()) {
        let here = Expression::at(function, index);
        let computes = matches!(
            here.op().opcode(),
            ZEND_ADD..=ZEND_POW | ZEND_ASSIGN_OP..=ZEND_ASSIGN_STATIC_PROP_OP | ZEND_PRE_INC..=ZEND_POST_DEC
                | ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL
        );
        for port in Port::ALL.into_iter().filter(|_| computes) {
            let types = site.observed(port).map_or(Types::empty(), |seen| seen.types - Types::UNDEF - Types::NULL);
            if types.code().is_none() && types != Types::BOOL {
                mixed.extend(wording::type_names(types).map(|names| (here.op().line(), here.subject(port), names)));
            }
        }
    }
    mixed
}

/// The function's own exits, wherever it was inlined, and those that its regions took in inlined callees.
fn exits(function: OpArray, record: &'static Record) -> Vec<Exit> {
    let own_entries: Vec<_> =
        entries::all(function).iter().map(|&(index, _)| facts::key_of(function.op(index).address())).collect();
    let (mut functions, mut exits, mut next) = (vec![(function, record)], Vec::<Exit>::new(), 0);
    while let Some(&(code, record)) = functions.get(next) {
        let notes = facts::of_kind(record, Kind::Exit);
        for note in notes.filter(|note| next == 0 || own_entries.contains(&note.detail.load(Relaxed))) {
            let (name, line, reason) =
                (code.display_name(), code.op(note.topic().opline).line(), facts::exit_reason(note));
            let count = note.count.load(Relaxed).into();
            match exits.iter_mut().find(|exit| (&exit.function, exit.line, &*exit.reason) == (&name, line, reason)) {
                Some(same) => same.count += count,
                None => exits.push(Exit {
                    function: name,
                    file: code.filename().to_string(),
                    line,
                    count,
                    reason: reason.into(),
                }),
            }
        }
        for (callee, verdict) in (0..code.op_count()).flat_map(|index| callees(code, record, index)) {
            if verdict == Some(0) && functions.iter().all(|it| it.0.opcodes_address() != callee.opcodes_address()) {
                functions.extend(records::find(callee).map(|record| (callee, record)));
            }
        }
        next += 1;
    }
    exits.sort_by_key(|exit| (Reverse(exit.count), exit.line));
    exits
}
