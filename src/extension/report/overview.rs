//! What the page opens on: the totals, every function and the costliest exits.

use super::events::Function;
use super::findings::{Findings, Story};
use super::views::{self, Views};
use super::widgets::{bar, counted, legend, milliseconds, number, share};
use crate::extension::control::{Comparison, Group};
use maud::{Markup, html};

fn place(function: &Function, line: u32) -> Markup {
    html! { span.place title=(function.file) { (function.file.rsplit('/').next().unwrap_or_default()) ":" (line) } }
}

pub fn totals(findings: &Findings) -> Markup {
    let stories = || findings.stories.iter();
    let optimized = || stories().map(|story| &story.function).filter(|function| !function.before.is_empty());
    let (before, after) = optimized().fold((0, 0), |sum, it| (sum.0 + it.before.len(), sum.1 + it.after.len()));
    let compiled = stories().filter(|story| !story.regions.is_empty()).count();
    let only_inlined = stories().filter(|story| story.is_inlined && story.regions.is_empty()).count();
    html! {
        div.time {
            strong { (milliseconds(findings.time())) } " of CPU time"
            (bar(&findings.times, findings.time()))
            (legend(&findings.times))
            small {
                "Sampled. Optimizing, compiling and this report took " (milliseconds(findings.time_in_tusk)) " more, and "
                (milliseconds(findings.time_unsampled)) " fell between samples."
            }
        }
        div { strong { (counted(compiled, "function")) } " compiled" small { (number(only_inlined)) " more inlined" } }
        div { strong { (counted(stories().map(Story::exit_count).sum::<u64>(), "exit")) } small { "back to the interpreter" } }
        div {
            strong { (counted(optimized().count(), "function")) } " optimized"
            small { (number(before)) " → " (number(after)) " opcodes" }
        }
    }
}

pub fn gain(comparison: &Comparison) -> Markup {
    let group = |name: &str, group: Group| {
        html! { small {
            (name) ": " (format!("{:.2}", group.mean_ns / 1e6))
            @if let Some(margin) = group.margin_ns { " ± " (format!("{:.2}", margin / 1e6)) }
            " ms of CPU time, over " (counted(group.requests, "request"))
        } }
    };
    html! { div #gain {
        @if let Some((speedup, margin)) = comparison.speedup() {
            strong { (format!("{speedup:.2}× ± {margin:.2}")) } " as fast with native code"
        } @else {
            strong { "Too few requests" } " to say what native code gains"
        }
        (group("With it", comparison.native))
        (group("Without", comparison.interpreted))
    } }
}

/// `if_empty` says why nothing was measured.
pub fn functions(findings: &Findings, views: &Views, if_empty: &str) -> Markup {
    let (hot, idle): (Vec<_>, Vec<_>) = findings.stories.iter().partition(|story| story.is_notable());
    let longest = hot.first().map_or(0, |story| story.time());
    let name = |story: &Story| views.link(story.id, &story.function.name);
    html! { section #hot {
        h2 { "Hot functions" }
        p.hint { "Each function's own time, with that of the built-in functions that it calls." }
        @if hot.is_empty() { p.empty { (if_empty) } } @else {
            div.rows { table {
                thead { tr { th.number { "Time" } th.gauge {} th { "Function" } th { "JIT" } th.number { "Exits" } } }
                tbody { @for story in &hot { tr.item data-function=(views::anchor(story.id)) {
                    td.number { (share(story.time(), findings.time())) }
                    td.gauge { (bar(&story.times, longest)) }
                    td.name { (name(story)) br; (place(&story.function, story.function.first_line)) }
                    td.state { (story.state()) }
                    td.number { @if story.exit_count() != 0 { (number(story.exit_count())) } }
                } } }
            } }
        }
        @if !idle.is_empty() {
            details {
                summary { (counted(idle.len(), "more function")) ": loaded, but never sampled or compiled" }
                ul.rows { @for story in idle {
                    li.item.name data-function=(views::anchor(story.id)) {
                        (name(story)) " " (place(&story.function, story.function.first_line))
                    }
                } }
            }
        }
        @if hot.len() > views::MOST {
            p.hint.omitted { "Only the first " (number(views::MOST)) " have a view." }
        }
        @if findings.replaced.functions != 0 {
            p.hint.omitted {
                "Left out: " (counted(findings.replaced.functions, "function")) " from earlier versions of edited files, with "
                (share(findings.replaced.time, findings.time())) " of the time."
            }
        }
    } }
}

pub fn exits(findings: &Findings) -> Markup {
    let exits = findings.exits();
    html! { section #exits {
        h2 { "Costliest exits" }
        p.hint {
            "Native code bets on what was recorded. When it loses, it exits to the interpreter, and after some exits "
            "it is compiled again into more general, slower code."
        }
        @if exits.is_empty() { p.empty { "No exit was counted." } } @else {
            div.rows { table {
                thead { tr { th.number { "Times" } th { "Why, and what to change" } } }
                tbody { @for (story, exit) in exits.iter().take(views::EXITS) { tr.item {
                    td.number { (number(exit.count)) }
                    td.why {
                        b { (exit.reason) }
                        @if let Some((_, text)) = findings.source(&story.function).find(|line| line.0 == exit.line) {
                            code { (text.trim()) }
                        }
                        p.advice { (exit.advice) }
                        a href={ "#" (views::anchor(story.id)) ":" (exit.line) } { (story.function.name) }
                        " " (place(&story.function, exit.line))
                    }
                } } }
            } }
        }
        @if exits.len() > views::EXITS {
            p.hint.omitted { "Left out: " (counted(exits.len() - views::EXITS, "rarer exit")) ", which their functions' views show." }
        }
    } }
}
