//! Which functions have a view of their own. A page with every listing of a large program would be too much to open.

use super::findings::Findings;
use maud::{Markup, html};
use rustc_hash::FxHashSet;

/// The hottest functions that have a view, and those of them whose view has listings.
pub const MOST: usize = 1000;
pub const WITH_LISTINGS: usize = 40;
/// The exits that the overview lists. Their functions have listings too.
pub const EXITS: usize = 40;
/// So have the callees of this many functions.
const WITH_CALLEES: usize = 8;

pub struct Views {
    all: FxHashSet<u64>,
    with_listings: FxHashSet<u64>,
}

pub fn anchor(id: u64) -> String {
    format!("f{id:x}")
}

impl Views {
    pub fn of(findings: &Findings) -> Self {
        let hot = || findings.stories.iter().filter(|story| story.is_notable());
        let exits = findings.exits().into_iter().take(EXITS).map(|(story, _)| story);
        let mut with_listings: FxHashSet<_> = hot().take(WITH_LISTINGS).chain(exits).map(|story| story.id).collect();
        let known: FxHashSet<_> = findings.stories.iter().map(|story| story.id).collect();
        let callees = hot().take(WITH_CALLEES).flat_map(|story| story.calls.keys()).map(|&(_, callee)| callee);
        with_listings.extend(callees.filter(|callee| known.contains(callee)).take(WITH_LISTINGS));
        let all = hot().take(MOST).map(|story| story.id).chain(with_listings.iter().copied()).collect();
        Self { all, with_listings }
    }

    pub fn has(&self, id: u64) -> bool {
        self.all.contains(&id)
    }

    pub fn has_listings(&self, id: u64) -> bool {
        self.with_listings.contains(&id)
    }

    pub fn link(&self, id: u64, name: &str) -> Markup {
        html! { @if self.has(id) { a href={ "#" (anchor(id)) } { (name) } } @else { (name) } }
    }
}
