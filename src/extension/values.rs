//! Reads the values of settings as people type them. An error describes the values that are accepted.

use crate::ffi::ini;
use crate::jit::Mode;
use std::ops::RangeInclusive;

pub type Parsed<T> = Result<T, String>;

/// Quotes survive `-d`, `ini_set()` and doubled quoting in ini files.
pub fn unquoted(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || matches!(character, '"' | '\''))
}

fn word(text: &str) -> String {
    unquoted(text).to_ascii_lowercase()
}

pub fn switch(text: &str) -> Parsed<bool> {
    match word(text).as_str() {
        "1" | "on" | "yes" | "true" => Ok(true),
        "" | "0" | "off" | "no" | "false" | "none" => Ok(false),
        _ => Err("on or off".into()),
    }
}

pub fn is_off(text: &str) -> bool {
    switch(text) == Ok(false)
}

/// The items of a comma-separated list; "off" and its kin are the empty list.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let list = if is_off(text) { "" } else { text };
    list.split(',').map(unquoted).filter(|item| !item.is_empty())
}

/// The position of `text` among `names`.
pub fn choice(text: &str, names: &[&str]) -> Parsed<usize> {
    names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(unquoted(text)))
        .ok_or_else(|| format!("one of {}", names.join(", ")))
}

/// A bit for each of `names` that the list mentions.
pub fn subset(text: &str, names: &[&str]) -> Parsed<u32> {
    items(text)
        .try_fold(0, |set, item| choice(item, names).map(|index| set | 1 << index))
        .map_err(|_| format!("a comma-separated list of {}", names.join(", ")))
}

pub fn jit_mode(text: &str) -> Parsed<Option<Mode>> {
    if let Ok(on) = switch(text) {
        return Ok(on.then_some(Mode::Tracing));
    }
    match word(text).as_str() {
        "disable" => Some(None),
        "function" => Some(Some(Mode::Function)),
        "tracing" => Some(Some(Mode::Tracing)),
        digits => digits.parse().ok().and_then(opcache_jit_digits),
    }
    .ok_or_else(|| "off, function, tracing, or the four digits of opcache.jit".into())
}

/// Of opcache's CRTO digits only the trigger and a level of zero mean anything here.
fn opcache_jit_digits(number: u32) -> Option<Option<Mode>> {
    match [number / 1000, number / 100 % 10, number / 10 % 10, number % 10] {
        [0..=1, 0..=2, 0..=5, 0] => Some(None),
        [0..=1, 0..=2, 5, 1..=5] => Some(Some(Mode::Tracing)),
        [0..=1, 0..=2, 0..=4, 1..=5] => Some(Some(Mode::Function)),
        _ => None,
    }
}

pub fn quantity(text: &str, range: RangeInclusive<u64>) -> Option<u64> {
    let number = Some(unquoted(text)).filter(|text| !text.is_empty()).and_then(ini::parse_quantity)?;
    u64::try_from(number).ok().filter(|number| range.contains(number))
}

pub fn share(text: &str) -> Parsed<f64> {
    unquoted(text).parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "a number from 0 to 1".into())
}

pub fn share_or_percentage(text: &str) -> Parsed<f64> {
    let share = match unquoted(text).strip_suffix('%') {
        Some(percent) => percent.trim_end().parse().ok().map(|percent: f64| percent / 100.0),
        None if is_off(text) => Some(0.0),
        None => share(text).ok(),
    };
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "a number from 0 to 1, or a percentage".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jit_modes_in_every_spelling() {
        for text in ["tracing", " 'Tracing' ", "On", "1", "1254", "1255"] {
            assert_eq!(jit_mode(text), Ok(Some(Mode::Tracing)), "{text}");
        }
        for text in ["function", "\"FUNCTION\"\r", "1205", "1235"] {
            assert_eq!(jit_mode(text), Ok(Some(Mode::Function)), "{text}");
        }
        for text in ["", "0", "none", "Disable", "1250"] {
            assert_eq!(jit_mode(text), Ok(None), "{text}");
        }
        for text in ["trace", "1265", "2255", "-1"] {
            assert!(jit_mode(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shares_as_fractions_or_percentages() {
        assert_eq!(["0.05", " '5 %'", "Off", "", "100%"].map(share_or_percentage), [0.05, 0.05, 0.0, 0.0, 1.0].map(Ok));
        assert!(["5", "0,05", "-1%", "nan", "on"].map(share_or_percentage).iter().all(Result::is_err));
    }

    #[test]
    fn lists_forgive_spaces_and_case_but_not_unknown_names() {
        let names = ["before", "after", "ssa"];
        assert_eq!(subset(" SSA , 'before',", &names), Ok(0b101));
        assert_eq!(subset("None", &names), Ok(0));
        assert_eq!(subset("ssa,afterr", &names), Err("a comma-separated list of before, after, ssa".into()));
    }
}
