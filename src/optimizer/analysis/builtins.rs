//! The builtins that may be called at compile time, and those whose return types can be trusted.

use super::fact::NUMBER;
use crate::ffi::Zval;
use crate::ffi::symbols::{Signature, calls_are_observed};
use crate::ffi::zend::*;

const LONGEST_STRING: usize = 1024;
const LARGEST_ARRAY: u32 = 256;
/// The bound on a count that sizes the result.
const LARGEST_COUNT: i64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    /// No floats, whose text depends on `precision`.
    Exact,
    /// The same, with integers that size the result.
    Sized,
    Numbers,
}

/// For arguments of the declared types these neither warn nor consult a setting or the locale.
fn domain(name: &[u8]) -> Option<Domain> {
    Some(match name {
        b"abs" | b"ceil" | b"fdiv" | b"floor" | b"intdiv" | b"is_finite" | b"is_infinite" | b"is_nan" | b"max"
        | b"min" | b"pi" | b"sqrt" => Domain::Numbers,
        b"str_pad" | b"str_repeat" => Domain::Sized,
        b"addslashes" | b"array_flip" | b"array_is_list" | b"array_key_first" | b"array_key_last" | b"array_keys"
        | b"array_merge" | b"array_reverse" | b"array_values" | b"base64_decode" | b"base64_encode" | b"bin2hex"
        | b"crc32" | b"decbin" | b"dechex" | b"decoct" | b"dirname" | b"explode" | b"implode" | b"in_array"
        | b"is_numeric" | b"lcfirst" | b"md5" | b"preg_quote" | b"rawurldecode" | b"rawurlencode" | b"sha1"
        | b"str_contains" | b"str_ends_with" | b"str_split" | b"str_starts_with" | b"strcasecmp" | b"strcmp"
        | b"stripos" | b"strncasecmp" | b"strncmp" | b"strpos" | b"strrev" | b"strrpos" | b"strstr" | b"strtolower"
        | b"strtoupper" | b"substr" | b"substr_count" | b"ucfirst" | b"urldecode" | b"urlencode" | b"trim"
        | b"ltrim" | b"rtrim" | b"str_replace" => Domain::Exact,
        _ => return None,
    })
}

/// Only a debug build of PHP checks what a builtin returns. These are known to return no reference, and to keep to
/// their declared types.
pub fn keeps_return_type(function: Signature) -> bool {
    domain(function.name()).is_some()
        || matches!(
            function.name(),
            b"acos"
                | b"array_fill"
                | b"array_filter"
                | b"array_map"
                | b"array_slice"
                | b"asin"
                | b"atan"
                | b"atan2"
                | b"chr"
                | b"cos"
                | b"count"
                | b"exp"
                | b"fmod"
                | b"hypot"
                | b"log"
                | b"log10"
                | b"mt_rand"
                | b"ord"
                | b"rand"
                | b"random_int"
                | b"range"
                | b"round"
                | b"sin"
                | b"sprintf"
                | b"strlen"
                | b"strtr"
                | b"tan"
                | b"time"
        )
}

pub fn is_pure(function: Signature) -> bool {
    function.is_builtin()
        && !function.has_flag(ZEND_ACC_DEPRECATED)
        && domain(function.name()).is_some()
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

fn has_pitfall(name: &[u8], arguments: &[Zval]) -> bool {
    match name {
        // A malformed range of characters warns.
        b"trim" | b"ltrim" | b"rtrim" => {
            arguments.get(1).and_then(|mask| mask.as_str()).is_some_and(|mask| mask.bytes().contains(&b'.'))
        }
        // Each of several replacements may multiply the length.
        b"str_replace" => arguments.len() != 3 || arguments.iter().any(|argument| argument.as_str().is_none()),
        _ => false,
    }
}

/// For a function that `is_pure`: whether the call neither converts an argument nor warns. It may still throw.
pub fn runs_quietly(function: Signature, arguments: &[Zval]) -> bool {
    let Some(domain) = domain(function.name()) else { return false };
    let is_taken_as_is = |(number, argument): (u32, &Zval)| {
        let mask = function.parameter_type(number).map_or(0, |declared| declared.mask());
        let widens = if mask & MAY_BE_DOUBLE != 0 { MAY_BE_LONG } else { 0 };
        (1 << argument.type_code()) & (mask | widens) != 0 && fits(domain, *argument)
    };
    (1..).zip(arguments).all(is_taken_as_is) && !has_pitfall(function.name(), arguments)
}
