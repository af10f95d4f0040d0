//! One function: its source beside what it became. Whatever came from a source line carries it as `data-line`.

use super::findings::{Findings, Region, Story};
use super::flow_graph;
use super::widgets::{Links, bar, counted, legend, number, share};
use crate::jit::inspect::{Compilation, Instruction};
use crate::optimizer::describe::Opline;
use maud::{Markup, html};
use std::collections::BTreeSet;

/// Generated code can be far longer than anyone would read.
const LONGEST_LISTING: usize = 3000;

pub fn render(findings: &Findings, story: &Story, links: &Links) -> Markup {
    let function = &story.function;
    let tabs = [
        ("Bytecode", bytecode(story)),
        ("Control flow", flow_graph::render(function)),
        ("IR", listings(story, |compilation| &compilation.ir)),
        ("Machine code", listings(story, |compilation| &compilation.machine_code)),
    ];
    html! { article.function id=(Links::anchor(story.id)) {
        header {
            a.back href="#" { "← Overview" }
            h1 { (function.name) }
            p.subtitle { (function.file) ":" (function.first_line) }
        }
        (facts(findings, story))
        div.panes {
            div.side {
                nav { b { "Source" } span.hint { "Click a line to find it on the other side" } }
                div.pane.source { (source(findings, story, links)) }
            }
            div.side {
                nav { @for (index, (name, _)) in tabs.iter().enumerate() { button.current[index == 0] { (name) } } }
                @for (index, (name, content)) in tabs.iter().enumerate() { div.tab.current[index == 0] data-tab=(name) { (content) } }
            }
        }
    } }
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
                (number(story.time())) " ms, " (share(story.time(), findings.time())) " of the total"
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

fn rest(length: usize) -> Markup {
    html! { @if length > LONGEST_LISTING { p.empty { "… and " (number(length - LONGEST_LISTING)) " more" } } }
}

/// What happened on a line.
fn remarks(story: &Story, line: u32, links: &Links) -> Markup {
    let mixed = story.mixed.iter().filter(|((at, _), _)| *at == line);
    let mixed: Vec<_> = mixed.map(|((_, subject), types)| format!("{subject} is {types}")).collect();
    html! {
        @for exit in story.exits.iter().filter(|exit| exit.line == line) {
            p.remark.exit { b { (counted(exit.count, "exit")) ": " } (exit.reason) }
        }
        @if !mixed.is_empty() {
            p.remark.mixed { b { "Mixed types, tested each time: " } (mixed.join("; ")) }
        }
        @for (&(_, callee), call) in story.calls.range((line, 0)..=(line, u64::MAX)) {
            p.remark.call {
                (links.to(callee, &call.callee))
                @if let Some(refusal) = &call.refusal { " is not inlined: " (refusal) } @else { " is inlined" }
            }
        }
    }
}

fn source(findings: &Findings, story: &Story, links: &Links) -> Markup {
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
        @for &(line, text) in lines.iter().take(LONGEST_LISTING) {
            div.row data-line=(line) { i { (line) } (text.get(margin..).unwrap_or_default()) }
            (remarks(story, line, links))
        }
        (rest(lines.len()))
    }
}

fn bytecode(story: &Story) -> Markup {
    let listing = |title: &str, oplines: &[Opline]| {
        html! { div.pane {
            h3 { (title) " · " (counted(oplines.len(), "opcode")) }
            @for (index, opline) in oplines.iter().enumerate().take(LONGEST_LISTING) {
                div.row data-line=(opline.line) { i { (index) } (opline.text) }
            }
            (rest(oplines.len()))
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
            @for Instruction { line, label, text, remark } in part(latest).iter().take(LONGEST_LISTING) {
                div.row data-line=[(*line != 0).then_some(line)] {
                    i { (label) } (text) @if !remark.is_empty() { em { (remark) } }
                }
            }
            (rest(part(latest).len()))
        }
    } }
}
