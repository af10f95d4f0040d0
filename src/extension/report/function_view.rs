//! One function: its source beside what it became. Whatever came from a source line carries it as `data-line`.

use super::findings::{Findings, Region, Story};
use super::flow_graph;
use super::views::{self, Views};
use super::widgets::{bar, counted, legend, milliseconds, number, share};
use crate::jit::inspect::{Compilation, Instruction};
use crate::optimizer::describe::Opline;
use maud::{Markup, html};
use std::collections::BTreeSet;

/// Generated code can be far longer than anyone would read.
const LONGEST_LISTING: usize = 3000;

pub fn render(findings: &Findings, story: &Story, views: &Views) -> Markup {
    let function = &story.function;
    html! { article.function id=(views::anchor(story.id)) {
        header {
            a.back href="#" { "← Overview" }
            h1 { (function.name) }
            p.subtitle { (function.file) ":" (function.first_line) }
        }
        (facts(findings, story))
        div.panes {
            div.side {
                nav {
                    b { "Source" }
                    span.hint {
                        @if views.has_listings(story.id) { "Click a line, or use the arrow keys, to find it in the listings" }
                        @else { "Bytecode and machine code are listed only for the " (views::WITH_LISTINGS) " hottest functions" }
                    }
                }
                div.pane.source { (source(findings, story, views)) }
            }
            @if views.has_listings(story.id) { div.side { (tabs(story)) } }
        }
    } }
}

fn tabs(story: &Story) -> Markup {
    let tabs = [
        ("Bytecode", bytecode(story)),
        ("Control flow", flow_graph::render(&story.function)),
        ("IR", listings(story, |compilation| &compilation.ir)),
        ("Machine code", listings(story, |compilation| &compilation.machine_code)),
    ];
    html! {
        nav { @for (index, (name, _)) in tabs.iter().enumerate() { button.current[index == 0] { (name) } } }
        @for (index, (name, content)) in tabs.iter().enumerate() { div.tab.current[index == 0] data-tab=(name) { (content) } }
    }
}

fn title(compilation: &Compilation) -> String {
    match compilation.kind.as_str() {
        "function" => "The function".into(),
        "loop" => format!("The loop at line {}", compilation.line),
        _ => format!("The part that resumes at line {}", compilation.line),
    }
}

fn facts(findings: &Findings, story: &Story) -> Markup {
    let function = &story.function;
    let (typed, mixed): (Vec<_>, Vec<_>) = function.types.iter().partition(|(_, types)| types != "mixed");
    html! { dl.facts {
        div {
            dt { "Time" }
            dd {
                (milliseconds(story.time())) ", " (share(story.time(), findings.time())) " of the total"
                @if story.time() != 0 { (bar(&story.times, story.time())) (legend(&story.times)) }
            }
        }
        div {
            dt { "JIT" }
            @for Region { versions, latest } in story.regions.values() {
                dd {
                    (title(latest)) " is " (counted(latest.code_bytes, "byte")) " of native code "
                    span.hint { "(" (latest.mode) " mode, " (latest.tier) " tier, version " (versions) ")" }
                }
            }
            @for (line, reason) in &story.failures { dd { "Not compiled from line " (line) ": " (reason) } }
            @if story.is_inlined { dd { "Inlined into its callers" } }
            @else if story.regions.is_empty() && story.failures.is_empty() { dd { "Interpreted: not hot enough, or excluded" } }
        }
        div {
            dt { "Inferred types" }
            dd {
                @for (name, types) in &typed { span.chip { (name) ": " b { (types) } } " " }
                @if !mixed.is_empty() { span.hint { (number(mixed.len())) @if typed.is_empty() { " may be anything" } @else { " more may be anything" } } }
            }
        }
        div {
            dt { "Optimizer's changes" }
            dd {
                @for (pass, count) in &function.passes { span.chip { (pass) " " b { (count) } } " " }
                @if function.passes.is_empty() { span.hint { @if function.before.is_empty() { "Not optimized in this run" } @else { "None" } } }
            }
        }
    } }
}

/// The first rows, and as many more of the lines with an exit, since links lead there. `row` gets a row's index.
fn abridged<T>(story: &Story, rows: &[T], line_of: fn(&T) -> u32, row: impl Fn(usize, &T) -> Markup) -> Markup {
    let exits: BTreeSet<_> = story.exits.iter().map(|exit| exit.line).collect();
    let is_wanted = |&index: &usize| index < LONGEST_LISTING || exits.contains(&line_of(&rows[index]));
    let shown: Vec<_> = (0..rows.len()).filter(is_wanted).take(2 * LONGEST_LISTING).collect();
    let following = shown.iter().skip(1).copied().chain([rows.len()]);
    html! { @for (&index, next) in shown.iter().zip(following) {
        (row(index, &rows[index]))
        @if next > index + 1 { p.empty { "… " (number(next - index - 1)) " more, not listed" } }
    } }
}

/// What happened on a line.
fn remarks(story: &Story, line: u32, views: &Views) -> Markup {
    let mixed = story.mixed.iter().filter(|((at, _), _)| *at == line);
    let mixed: Vec<_> = mixed.map(|((_, subject), types)| format!("{subject} is {types}")).collect();
    html! {
        @for exit in story.exits.iter().filter(|exit| exit.line == line) {
            p.remark.exit { b { (counted(exit.count, "exit")) ": " } (exit.reason) span.advice { (exit.advice) } }
        }
        @if !mixed.is_empty() {
            p.remark.mixed { b { "Mixed types, tested each time: " } (mixed.join("; ")) }
        }
        @for (&(_, callee), call) in story.calls.range((line, 0)..=(line, u64::MAX)) {
            p.remark.call {
                (views.link(callee, &call.callee))
                @if let Some(refusal) = &call.refusal { " is not inlined: " (refusal) } @else { " is inlined" }
            }
        }
    }
}

fn source(findings: &Findings, story: &Story, views: &Views) -> Markup {
    let mut lines: Vec<_> = findings.source(&story.function).collect();
    let is_missing = lines.is_empty();
    if is_missing {
        let numbers: BTreeSet<_> = story.function.after.iter().map(|opline| opline.line).collect();
        lines.extend(numbers.into_iter().map(|number| (number, "")));
    }
    let indentation = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let margin =
        lines.iter().filter(|line| !line.1.trim().is_empty()).map(|line| indentation(line.1)).min().unwrap_or(0);
    html! {
        @if is_missing { p.empty { "The source is not in a plain file, so only its line numbers are shown." } }
        (abridged(story, &lines, |line| line.0, |_, &(line, text)| html! {
            div.row data-line=(line) { i { (line) } (text.get(margin..).unwrap_or_default()) }
            (remarks(story, line, views))
        }))
    }
}

fn bytecode(story: &Story) -> Markup {
    let listing = |title: &str, oplines: &[Opline]| {
        html! { div.pane {
            h3 { (title) " · " (counted(oplines.len(), "opcode")) }
            (abridged(story, oplines, |opline| opline.line, |index, opline| html! {
                div.row data-line=(opline.line) { i { (index) } (opline.text) }
            }))
        } }
    };
    let function = &story.function;
    html! {
        @if function.before.is_empty() { (listing("As it runs", &function.after)) }
        @else { (listing("Before", &function.before)) (listing("After", &function.after)) }
    }
}

fn listings(story: &Story, part: fn(&Compilation) -> &Vec<Instruction>) -> Markup {
    html! { div.pane {
        @if story.regions.is_empty() {
            p.empty { @if story.is_inlined { "Its code is part of its callers'." } @else { "This function was not compiled." } }
        }
        @for Region { versions, latest } in story.regions.values() {
            h3 { (title(latest)) @if *versions > 1 { " · the last of " (versions) " versions" } }
            (abridged(story, part(latest), |it| it.line, |_, Instruction { line, label, text, remark }| html! {
                div.row data-line=[(*line != 0).then_some(line)] {
                    i { (label) } (text) @if !remark.is_empty() { em { (remark) } }
                }
            }))
        }
    } }
}
