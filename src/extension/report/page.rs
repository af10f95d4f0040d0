//! The page, and the overview that it opens on. `html!` escapes whatever is put into it.

use super::events::Function;
use super::findings::{Exit, Findings, Story};
use super::function_view;
use super::widgets::{Links, bar, counted, legend, number, share};
use crate::ffi::{host, sys};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const HOT_FUNCTIONS: usize = 40;
const COSTLIEST_EXITS: usize = 20;
/// The rest of each table is folded away.
const ROWS_AT_FIRST: usize = 8;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

fn place(function: &Function, line: u32) -> Markup {
    html! { span.place title=(function.file) { (function.file.rsplit('/').next().unwrap_or_default()) ":" (line) } }
}

fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) script { (PreEscaped(include_str!("page.js"))) } }
        }
    };
    page.into_string()
}

pub fn while_off(cause: Option<String>) -> String {
    let cause = cause.unwrap_or_else(|| "The report is off. Set tusk.report=on in php.ini, and restart PHP.".into());
    document("tusk report", html! { main #overview { h1 { "tusk report" } p.note { (cause) } } })
}

pub fn render(findings: &Findings, notes: &[String]) -> String {
    let is_notable = |story: &&Story| story.time() != 0 || !story.regions.is_empty() || story.is_inlined;
    let hot: Vec<_> = findings.stories.iter().filter(is_notable).take(HOT_FUNCTIONS).collect();
    let exits: Vec<_> = findings.exits().into_iter().take(COSTLIEST_EXITS).collect();
    let inlined = hot.iter().take(ROWS_AT_FIRST).flat_map(|story| story.calls.keys()).map(|&(_, callee)| callee);
    let shown = hot.iter().chain(exits.iter().map(|(story, _)| story)).map(|story| story.id);
    let links = Links(shown.chain(inlined.take(HOT_FUNCTIONS)).collect());

    let sapi = host::sapi_name();
    let subject =
        findings.script.as_deref().filter(|_| sapi == "cli").unwrap_or("all requests since the server started");
    let version = (sys::PHP_VERSION_ID / 10000, sys::PHP_VERSION_ID / 100 % 100);
    let body = html! {
        main #overview {
            header {
                h1 { "tusk report" }
                p.subtitle { (subject) " · PHP " (version.0) "." (version.1) " (" (sapi) ")" }
            }
            @for note in notes { p.note { (note) } }
            (totals(findings))
            div.columns { (hot_functions(findings, &hot, &links)) (costliest_exits(findings, &exits)) }
        }
        @for story in findings.stories.iter().filter(|story| links.0.contains(&story.id)) {
            (function_view::render(findings, story, &links))
        }
    };
    document(&format!("tusk report: {subject}"), body)
}

fn totals(findings: &Findings) -> Markup {
    let stories = || findings.stories.iter();
    let optimized = || stories().map(|story| &story.function).filter(|function| !function.before.is_empty());
    let (before, after) = optimized().fold((0, 0), |sum, it| (sum.0 + it.before.len(), sum.1 + it.after.len()));
    let compiled = stories().filter(|story| !story.regions.is_empty()).count();
    let only_inlined = stories().filter(|story| story.is_inlined && story.regions.is_empty()).count();
    html! { div.totals {
        div.time {
            strong { (number(findings.time())) " ms" } " of CPU time"
            (bar(&findings.times, findings.time()))
            (legend(&findings.times))
            small { "Sampled. Optimizing, compiling and this report took " (number(findings.time_in_tusk)) " ms more." }
        }
        div { strong { (counted(compiled, "function")) } " compiled" small { (number(only_inlined)) " more inlined" } }
        div { strong { (counted(stories().map(Story::exit_count).sum::<u64>(), "exit")) } small { "back to the interpreter" } }
        div {
            strong { (counted(optimized().count(), "function")) } " optimized"
            small { (number(before)) " → " (number(after)) " opcodes" }
        }
    } }
}

fn show_all(rows: usize) -> Markup {
    html! { @if rows > ROWS_AT_FIRST { label.all { input type="checkbox"; " Show the top " (rows) } } }
}

fn hot_functions(findings: &Findings, hot: &[&Story], links: &Links) -> Markup {
    let longest = hot.first().map_or(0, |story| story.time());
    html! { section #hot {
        h2 { "Hot functions" }
        p.hint { "Each function's own time, with that of the built-in functions that it calls." }
        @if hot.is_empty() { p.empty { "Nothing ran long enough to be measured." } } @else {
            table {
                thead { tr { th.number { "Time" } th {} th { "Function" } th { "JIT" } th.number { "Exits" } } }
                tbody { @for (row, story) in hot.iter().enumerate() { tr.rest[row >= ROWS_AT_FIRST] {
                    td.number { (share(story.time(), findings.time())) }
                    td.gauge { (bar(&story.times, longest)) }
                    td.name { (links.to(story.id, &story.function.name)) br; (place(&story.function, story.function.first_line)) }
                    td.state { (story.state()) }
                    td.number { @if story.exit_count() != 0 { (number(story.exit_count())) } }
                } } }
            }
            (show_all(hot.len()))
        }
    } }
}

fn costliest_exits(findings: &Findings, exits: &[(&Story, &Exit)]) -> Markup {
    html! { section #exits {
        h2 { "Costliest exits" }
        p.hint {
            "Native code bets on what was recorded. When it loses, it exits to the interpreter, and after some exits "
            "it is compiled again into more general, slower code."
        }
        @if exits.is_empty() { p.empty { "Native code never had to exit." } } @else {
            table {
                thead { tr { th.number { "Times" } th { "Why" } } }
                tbody { @for (row, (story, exit)) in exits.iter().enumerate() { tr.rest[row >= ROWS_AT_FIRST] {
                    td.number { (number(exit.count)) }
                    td.why {
                        b { (exit.reason) }
                        @if let Some((_, text)) = findings.source(&story.function).find(|line| line.0 == exit.line) {
                            code { (text.trim()) }
                        }
                        a href={ "#" (Links::anchor(story.id)) ":" (exit.line) } { (story.function.name) }
                        " " (place(&story.function, exit.line))
                    }
                } } }
            }
            (show_all(exits.len()))
        }
    } }
}
