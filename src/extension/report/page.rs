//! The page: an overview, and the views of functions. `html!` escapes whatever is put into it.

use super::coverage::Coverage;
use super::findings::Findings;
use super::views::Views;
use super::{function_view, overview};
use crate::extension::control::Control;
use crate::extension::server;
use crate::ffi::{host, release};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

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
            body {
                p #missing .note role="status" hidden {}
                (body)
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

pub fn while_off(cause: Option<String>) -> String {
    let cause = cause.unwrap_or_else(|| "The report is off. Set tusk.report=on in php.ini, and restart PHP.".into());
    document("tusk report", html! { main #overview { h1 { "tusk report" } p.note { (cause) } } })
}

pub fn render(findings: &Findings, coverage: &Coverage, notes: &[String]) -> String {
    let (views, server, error) = (Views::of(findings), server::get(), coverage.note());
    let if_empty = match &error {
        _ if server.pool.is_none() => "Nothing was recorded, because tusk is off.",
        Some(_) => "The error ended the script before anything was measured.",
        None => "Nothing ran long enough to be measured.",
    };
    let body = html! {
        main #overview {
            header {
                h1 { "tusk report" }
                p.subtitle {
                    (coverage.subject()) ", " (coverage.period()) " · PHP " (release::version()) " (" (host::sapi_name()) ")"
                }
            }
            @for note in error.iter().chain(notes) { p.note { (note) } }
            div.totals {
                (overview::totals(findings))
                @if let Some(comparison) = server.control().map(Control::compare) { (overview::gain(&comparison)) }
            }
            search {
                input #filter type="search" autocomplete="off" aria-label="Filter" placeholder="Filter by function or file";
                span #matches .hint role="status" {}
            }
            div.columns { (overview::functions(findings, &views, if_empty)) (overview::exits(findings)) }
        }
        @for story in findings.stories.iter().filter(|story| views.has(story.id)) {
            (function_view::render(findings, story, &views))
        }
    };
    document(&format!("tusk report: {}", coverage.subject()), body)
}
