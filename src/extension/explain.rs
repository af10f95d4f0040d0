//! The array that `tusk_explain()` returns.

use super::{history, in_force, server};
use crate::ffi::OpArray;
use crate::jit::inspect::{self, Call, Entry, Exit, Explanation};
use crate::optimizer::describe;
use ext_php_rs::boxed::ZBox;
use ext_php_rs::convert::IntoZval;
use ext_php_rs::error::Result;
use ext_php_rs::types::ZendHashTable;
use std::panic::{AssertUnwindSafe, catch_unwind};

type Array = ZBox<ZendHashTable>;

macro_rules! array {
    ($($key:literal => $value:expr),* $(,)?) => {{
        let mut array = ZendHashTable::new();
        $(array.insert($key, $value)?;)*
        Ok(array)
    }};
}

fn map(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl IntoZval)>) -> Result<Array> {
    pairs
        .into_iter()
        .try_fold(ZendHashTable::new(), |mut array, (key, value)| array.insert(key.as_ref(), value).map(|()| array))
}

fn list<T>(items: Vec<T>, convert: fn(T) -> Result<Array>) -> Result<Vec<Array>> {
    items.into_iter().map(convert).collect()
}

/// A fault in the analysis costs only this part.
pub fn types(function: OpArray) -> Vec<(String, String)> {
    catch_unwind(AssertUnwindSafe(|| describe::types(function))).unwrap_or_default()
}

pub fn to_array(function: OpArray) -> Result<Array> {
    let mut jit = if server::get().has_jit() { inspect::explain(function) } else { Explanation::default() };
    if in_force::jit_mode().is_none() {
        jit.state = "interpreted: the JIT is off, and tusk_status()['notes'] says why".into();
    }
    let summary: Result<Array> = array![
        "state" => jit.state,
        "compiled" => jit.entries.iter().any(|entry| entry.compilations != 0),
        "inlined" => jit.is_inlined,
        "entries" => list(jit.entries, entry)?,
    ];
    array![
        "name" => function.display_name(),
        "file" => function.filename().to_string(),
        "line" => *function.lines().start(),
        "optimizer" => optimizer(function)?,
        "types" => map(types(function))?,
        "jit" => summary?,
        "calls" => list(jit.calls, call)?,
        "exits" => list(jit.exits, exit)?,
    ]
}

fn optimizer(function: OpArray) -> Result<Array> {
    // The slot for tickets is only claimed where tusk is on.
    let ticket = server::get().pool.as_ref().and_then(|_| function.ticket());
    let changes = ticket.and_then(history::recall);
    array![
        "optimized" => ticket.is_some(),
        "oplines_before" => if ticket.is_some() { changes.as_ref().map(|it| it.oplines_before) } else { Some(function.op_count()) },
        "oplines_after" => function.op_count(),
        "passes" => map(changes.map(|changes| changes.passes).unwrap_or_default())?,
    ]
}

fn entry(entry: Entry) -> Result<Array> {
    array![
        "kind" => entry.kind,
        "line" => entry.line,
        "native" => entry.is_native,
        "mode" => entry.mode,
        "tier" => entry.tier,
        "compilations" => entry.compilations,
        "code_bytes" => entry.code_bytes,
        "failure" => entry.failure,
    ]
}

fn call(call: Call) -> Result<Array> {
    array!["line" => call.line, "callee" => call.callee, "inlined" => call.refusal.is_none(), "reason" => call.refusal]
}

fn exit(exit: Exit) -> Result<Array> {
    array![
        "function" => exit.function,
        "file" => exit.file,
        "line" => exit.line,
        "count" => exit.count,
        "reason" => exit.reason,
    ]
}
