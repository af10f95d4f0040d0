//! Which calls of builtins may be made at compile time.

use super::fact::NUMBER;
use crate::builtins::{Domain, named};
use crate::ffi::symbols::calls_are_observed;
use crate::ffi::zend::*;
use crate::ffi::{Callable, Zval};

const LONGEST_STRING: usize = 1024;
const LARGEST_ARRAY: u32 = 256;
/// The bound on a count that sizes the result.
const LARGEST_COUNT: i64 = 256;

fn domain(function: Callable) -> Option<Domain> {
    named(function.name_bytes())?.folds
}

pub fn keeps_return_type(function: Callable) -> bool {
    named(function.name_bytes()).is_some_and(|row| row.keeps_type)
}

pub fn is_pure(function: Callable) -> bool {
    function.is_builtin()
        && !function.has_flag(ZEND_ACC_DEPRECATED)
        && domain(function).is_some()
        && !calls_are_observed()
}

fn fits(domain: Domain, value: Zval) -> bool {
    match value.type_code() {
        IS_LONG if domain == Domain::Sized => value.bits() <= LARGEST_COUNT,
        kind if domain == Domain::Numbers => (1 << kind) & NUMBER != 0 && !value.as_float().is_some_and(f64::is_nan),
        IS_NULL | IS_FALSE | IS_TRUE | IS_LONG => true,
        IS_STRING => value.as_str().is_some_and(|text| text.bytes().len() <= LONGEST_STRING),
        _ => value.live_array().is_some_and(|array| {
            let is_plain = |element: Zval| matches!(element.type_code(), IS_LONG | IS_STRING) && fits(domain, element);
            array.count() <= LARGEST_ARRAY && array.entries().all(|(_, element)| is_plain(element))
        }),
    }
}

fn has_pitfall(domain: Domain, arguments: &[Zval]) -> bool {
    match domain {
        Domain::Trimmed => {
            arguments.get(1).and_then(|mask| mask.as_str()).is_some_and(|mask| mask.bytes().contains(&b'.'))
        }
        Domain::Replaced => arguments.len() != 3 || arguments.iter().any(|argument| argument.as_str().is_none()),
        _ => false,
    }
}

/// For a function that `is_pure`: whether the call neither converts an argument nor warns. It may still throw.
pub fn runs_quietly(function: Callable, arguments: &[Zval]) -> bool {
    let Some(domain) = domain(function) else { return false };
    let is_taken_as_is = |(number, argument): (u32, &Zval)| {
        let mask = function.type_of_argument(number).map_or(0, |declared| declared.mask());
        let widens = if mask & MAY_BE_DOUBLE != 0 { MAY_BE_LONG } else { 0 };
        (1 << argument.type_code()) & (mask | widens) != 0 && fits(domain, *argument)
    };
    (1..).zip(arguments).all(is_taken_as_is) && !has_pitfall(domain, arguments)
}
