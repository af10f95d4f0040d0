//! The journal and the tally, summed up by function and ranked.

use super::collector::Collector;
use super::events::{Activity, Counted, Event, Function, Times};
use crate::jit::inspect::{Call, Compilation};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Exit {
    pub line: u32,
    pub count: u64,
    pub reason: String,
    pub advice: String,
}

pub struct Region {
    pub versions: u32,
    pub latest: Compilation,
}

/// All that is known of one function.
pub struct Story {
    pub id: u64,
    pub function: Function,
    pub times: Times,
    /// By their entry's opline.
    pub regions: BTreeMap<u32, Region>,
    pub failures: Vec<(u32, String)>,
    /// By line and callee.
    pub calls: BTreeMap<(u32, u64), Call>,
    pub exits: Vec<Exit>,
    /// The types of values that have several, by line and name.
    pub mixed: BTreeMap<(u32, String), String>,
    pub is_inlined: bool,
}

impl Story {
    pub fn time(&self) -> u64 {
        self.times.iter().sum()
    }

    pub fn exit_count(&self) -> u64 {
        self.exits.iter().map(|exit| exit.count).sum()
    }

    /// Whether a sample or the JIT has met it.
    pub fn is_notable(&self) -> bool {
        self.time() != 0
            || self.is_inlined
            || !(self.regions.is_empty() && self.failures.is_empty() && self.exits.is_empty())
    }

    pub fn state(&self) -> String {
        let has = |kind| self.regions.values().any(|region| region.latest.kind == kind);
        let state = match self.failures.first() {
            _ if has("function") => "compiled",
            _ if has("loop") => "loop compiled",
            _ if !self.regions.is_empty() => "compiled",
            _ if self.is_inlined => "inlined",
            Some((_, reason)) => return format!("not compiled: {reason}"),
            None => "interpreted",
        };
        match self.regions.values().map(|region| region.versions).max() {
            Some(versions @ 2..) => format!("{state} {versions}×"),
            _ => state.into(),
        }
    }
}

/// The functions of files that have been edited and loaded again since.
pub struct Replaced {
    pub functions: usize,
    pub time: u64,
}

pub struct Findings {
    /// The hottest first.
    pub stories: Vec<Story>,
    pub replaced: Replaced,
    pub times: Times,
    pub time_in_tusk: u64,
    pub time_unsampled: u64,
    sources: FxHashMap<u64, String>,
}

impl Findings {
    pub fn of(Collector { journal, tally, meter, .. }: &Collector) -> Self {
        let (mut stories, mut sources) = (FxHashMap::default(), FxHashMap::default());
        // Another worker may write of a function just before its description lands.
        let (descriptions, events): (Vec<_>, Vec<_>) =
            journal.read(&mut 0).into_iter().partition(|event| matches!(event, Event::Function { .. }));
        for event in descriptions.into_iter().chain(events) {
            match event {
                Event::Source { hash, text } => {
                    drop(sources.insert(hash, text.replace("\r\n", "\n").replace('\r', "\n")))
                }
                Event::Function { function: id, description: function } => {
                    let times = Activity::ALL.map(|activity| tally.get(Counted::TimeIn(id, activity)));
                    let (regions, failures, calls, exits, mixed, is_inlined) = Default::default();
                    stories
                        .insert(id, Story { id, function, times, regions, failures, calls, exits, mixed, is_inlined });
                }
                Event::Compiled { function, entry, version, compilation } => {
                    if let Some(story) = stories.get_mut(&function)
                        && story.regions.get(&entry).is_none_or(|region| region.versions < version)
                    {
                        story.regions.insert(entry, Region { versions: version, latest: compilation });
                    }
                }
                Event::Declined { function, line, reason } => {
                    stories.entry(function).and_modify(|story| story.failures.push((line, reason)));
                }
                Event::Call { function, callee, call } => {
                    stories.entry(callee).and_modify(|story| story.is_inlined |= call.refusal.is_none());
                    // As for `tusk_explain()`, a call that has been inlined once counts as inlined.
                    if let Some(story) = stories.get_mut(&function)
                        && story.calls.get(&(call.line, callee)).is_none_or(|earlier| earlier.refusal.is_some())
                    {
                        story.calls.insert((call.line, callee), call);
                    }
                }
                Event::Mixed { function, line, subject, types } => {
                    stories.entry(function).and_modify(|story| drop(story.mixed.insert((line, subject), types)));
                }
                Event::Exit { function, line, reason, advice } => {
                    let count = tally.get(Counted::Exit { function, line, reason: &reason });
                    stories.entry(function).and_modify(|story| story.exits.push(Exit { line, count, reason, advice }));
                }
            }
        }
        let is_current = |Story { function, .. }: &Story| {
            [0, function.source].contains(&tally.get(Counted::LatestSource(&function.file)))
        };
        let (mut stories, replaced): (Vec<_>, Vec<_>) = stories.into_values().partition(is_current);
        let replaced = Replaced { functions: replaced.len(), time: replaced.iter().map(Story::time).sum() };
        stories.sort_by_cached_key(|it| {
            (Reverse((it.time(), it.exit_count(), it.regions.len(), it.is_inlined)), it.function.name.clone())
        });
        let times = Activity::ALL.map(|activity| tally.get(Counted::Time(activity)));
        let (time_in_tusk, time_unsampled) = (tally.get(Counted::TimeInTusk), meter.unclaimed());
        Self { stories, replaced, times, time_in_tusk, time_unsampled, sources }
    }

    /// The program's own, without tusk's.
    pub fn time(&self) -> u64 {
        self.times.iter().sum()
    }

    /// The most frequent first.
    pub fn exits(&self) -> Vec<(&Story, &Exit)> {
        let mut exits: Vec<_> =
            self.stories.iter().flat_map(|story| story.exits.iter().map(move |exit| (story, exit))).collect();
        exits.sort_by_key(|(_, exit)| Reverse(exit.count));
        exits
    }

    /// The function's lines, with their numbers.
    pub fn source(&self, function: &Function) -> impl Iterator<Item = (u32, &str)> {
        let lines = function.first_line..=function.last_line;
        let text = self.sources.get(&function.source).map_or("", String::as_str);
        (1..=function.last_line).zip(text.lines()).filter(move |(number, _)| lines.contains(number))
    }
}
