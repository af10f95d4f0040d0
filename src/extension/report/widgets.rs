//! The small pieces of markup that the overview and the views of functions share.

use super::events::Times;
use maud::{Markup, html};

/// In the order of `Activity::ALL`: a class, a name and what it covers.
const ACTIVITIES: [(&str, &str, &str); 3] = [
    ("native", "native code", "Machine code that tusk compiled"),
    ("engine", "PHP's engine", "The interpreter, and what native code calls on too: memory, arrays, strings"),
    ("builtin", "built-in functions", "Functions such as preg_match() or sort()"),
];

/// With separators: 12,345.
pub fn number(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or_default().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn counted(count: impl TryInto<u64> + Copy, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if number(count) == "1" { "" } else { "s" })
}

pub fn milliseconds(microseconds: u64) -> String {
    format!("{} ms", number((microseconds + 500) / 1000))
}

pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

pub fn bar(times: &Times, whole: u64) -> Markup {
    html! { span.bar {
        @for (&time, (class, name, _)) in times.iter().zip(ACTIVITIES).filter(|it| *it.0 != 0) {
            span.(class) style={ "width:" (share(time, whole)) } title={ (milliseconds(time)) " in " (name) } {}
        }
    } }
}

pub fn legend(times: &Times) -> Markup {
    html! { p.legend { @for (&time, (class, name, meaning)) in times.iter().zip(ACTIVITIES) {
        span title=(meaning) { i.(class) {} b { (share(time, times.iter().sum())) } " " (name) }
    } } }
}
