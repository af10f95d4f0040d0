//! In every folder of `src`, the files, the subfolders and the items of `mod.rs` use each other in one direction only.

mod modules;

use modules::{Crate, Path};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use std::collections::{BTreeMap, BTreeSet};

/// Its views mirror the engine's structs, which point at each other.
const ONE_MODULE: &str = "ffi";

/// The member of the folder at `depth` that `module` is, or is in.
fn member(module: &Path, depth: usize) -> &str {
    module.get(depth).map_or("mod.rs", String::as_str)
}

/// Each circle, as `folder: members`, with the uses that make it.
fn circles(source: &Crate) -> BTreeMap<String, Vec<String>> {
    let uses = source.uses();
    let mut folders = BTreeMap::<_, DiGraphMap<_, BTreeSet<_>>>::new();
    for (user, used) in &uses {
        let depth = user.iter().zip(used).take_while(|(left, right)| left == right).count();
        let graph = folders.entry(user[..depth].join("/")).or_default();
        let (from, to) = (member(user, depth), member(used, depth));
        let mut reasons = graph.remove_edge(from, to).unwrap_or_default();
        reasons.insert(format!("{} uses {}", user.join("::"), used.join("::")));
        graph.add_edge(from, to, reasons);
    }
    folders.remove(ONE_MODULE);
    let mut circles = BTreeMap::new();
    for (folder, graph) in &folders {
        for mut members in tarjan_scc(graph).into_iter().filter(|members| members.len() > 1) {
            members.sort_unstable();
            let inside = graph.all_edges().filter(|(from, to, _)| members.contains(from) && members.contains(to));
            let reasons = inside.flat_map(|(_, _, reasons)| reasons.clone()).collect();
            circles.insert(format!("src/{folder}: {}", members.join(" ")), reasons);
        }
    }
    circles
}

#[test]
fn src_has_no_circle_of_imports() {
    let src = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let found = circles(&Crate::parse(|file| std::fs::read_to_string(src.join(file)).ok()));
    assert!(found.is_empty(), "these modules use each other: {found:#?}");
}

#[test]
fn the_runtime_leaves_the_engines_unions_to_ffi() {
    let runtime = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/jit/runtime");
    let files = runtime.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let sources: Vec<_> = files.map(|path| (std::fs::read_to_string(&path).unwrap(), path)).collect();
    assert!(!sources.is_empty());
    for (source, path) in sources {
        for union in [".u.", ".u1", ".u2", ".value.", ".common.", "__bindgen"] {
            assert!(!source.contains(union), "{} reaches into `{union}`: see ffi/fields.rs", path.display());
        }
    }
}

/// The circles of a small crate, in which `low/inner.rs` is `planted`.
fn circles_with(planted: &str) -> Vec<String> {
    let files = BTreeMap::from([
        ("lib.rs", "mod high; mod low; pub use high::Top as Renamed;"),
        ("high.rs", "use crate::low; pub struct Top(low::Exported); pub fn run() { low::start() } generate!();"),
        ("low/mod.rs", "mod inner; mod outer; pub use outer::Exported; pub fn start() { inner::work() }"),
        ("low/outer.rs", "pub struct Exported(super::inner::Part);"),
        ("low/inner.rs", planted),
    ]);
    circles(&Crate::parse(|file| files.get(file).map(ToString::to_string))).into_keys().collect()
}

#[test]
fn a_planted_circle_is_found() {
    for planted in [
        "use crate::high::Top;",
        "pub use crate::high::Top;",
        "use crate::Renamed;",
        "use crate::high::MadeByMacro;",
        "use crate::high::{self as other}; fn work() { other::run() }",
        "use crate::high::*; fn work() { run() }",
        "fn work() { super::super::high::run() }",
        "fn work() { assert!(crate::high::run()) }",
        "mod inline { use super::super::super::high::Top; }",
    ] {
        assert_eq!(circles_with(planted), ["src/: high low"], "{planted}");
    }
    assert_eq!(circles_with("use super::Exported;"), ["src/low: inner outer"]);
    assert_eq!(circles_with("use super::start;"), ["src/low: inner mod.rs"]);
}

#[test]
fn other_crates_and_tests_make_no_circle() {
    assert!(circles_with("use std::*; fn work(high: u8) { mem::drop(high) }").is_empty());
    assert!(circles_with("#[cfg(test)] mod tests { use crate::high::Top; }").is_empty());
}
