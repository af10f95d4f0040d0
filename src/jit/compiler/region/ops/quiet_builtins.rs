//! Builtins that, for some arguments, neither warn nor throw nor run PHP code. They are called with borrowed arguments in
//! a scratch frame, and with the caller's state left in registers.

use super::Then;
use crate::ffi::layout::{self, frame};
use crate::ffi::{Callable, Slot};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Op, Reason, Relation, Width};
use crate::jit::jit;
use crate::jit::types::Types;
use Argument::*;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Is(Types),
    NonEmpty,
    NonNegative,
    /// A position in the first argument.
    Offset,
    /// A literal list of characters, without the ranges that may be malformed.
    Characters,
    Utf8,
}

const S: Argument = Is(Types::STRING);
const I: Argument = Is(Types::INT);
const N: Argument = Is(Types::NUMBER);
const B: Argument = Is(Types::BOOL);
const A: Argument = Is(Types::ARRAY);
const ANY: Argument = Is(Types::ANY);
/// Comparing arrays can run into a recursion.
const NEEDLE: Argument = Is(Types::ANY.difference(Types::ARRAY));

const POSITION: Types = Types::INT.union(Types::FALSE);
const PART: Types = Types::STRING.union(Types::FALSE);
const KEY: Types = Types::INT.union(Types::STRING);

/// Names, how many arguments are needed, all that may be given, and what is returned. None of them changes an argument
/// that it is the only owner of, as `array_merge()` does.
#[rustfmt::skip]
const QUIET: &[(&[&str], usize, &[Argument], Types)] = &[
    (&["strpos", "stripos", "strrpos"],                     2, &[S, S, Offset],                      POSITION),
    (&["str_contains", "str_starts_with", "str_ends_with"], 2, &[S, S],                              Types::BOOL),
    (&["strstr"],                                           2, &[S, S, B],                           PART),
    (&["strpbrk", "strrchr"],                               2, &[S, NonEmpty],                       PART),
    (&["substr_count"],                                     2, &[S, NonEmpty],                       Types::INT),
    (&["strspn", "strcspn"],                                2, &[S, S, I, I],                        Types::INT),
    (&["strcmp", "strcasecmp"],                             2, &[S, S],                              Types::INT),
    (&["strncmp", "strncasecmp"],                           3, &[S, S, NonNegative],                 Types::INT),
    (&["trim", "ltrim", "rtrim"],                           1, &[S, Characters],                     Types::STRING),
    (&["strtr", "str_replace"],                             3, &[S, S, S],                           Types::STRING),
    (&["explode"],                                          2, &[NonEmpty, S, I],                    Types::ARRAY),
    (&["preg_quote"],                                       1, &[S, S],                              Types::STRING),
    (&["strtolower", "strtoupper", "ucfirst", "lcfirst"],   1, &[S],                                 Types::STRING),
    (&["ucwords", "strrev", "addslashes", "stripslashes"],  1, &[S],                                 Types::STRING),
    (&["urlencode", "urldecode", "rawurlencode"],           1, &[S],                                 Types::STRING),
    (&["rawurldecode", "base64_encode", "bin2hex", "md5"],  1, &[S],                                 Types::STRING),
    (&["crc32"],                                            1, &[S],                                 Types::INT),
    (&["ctype_digit", "ctype_alpha", "ctype_alnum"],        1, &[S],                                 Types::BOOL),
    (&["ctype_space", "ctype_upper", "ctype_lower"],        1, &[S],                                 Types::BOOL),
    (&["mb_strlen"],                                        2, &[S, Utf8],                           Types::INT),
    (&["mb_substr"],                                        4, &[S, NonNegative, NonNegative, Utf8], Types::STRING),
    (&["is_numeric", "is_iterable", "is_countable"],        1, &[ANY],                               Types::BOOL),
    (&["gettype", "get_debug_type"],                        1, &[ANY],                               Types::STRING),
    (&["spl_object_id"],                                    1, &[Is(Types::OBJECT)],                 Types::INT),
    (&["spl_object_hash"],                                  1, &[Is(Types::OBJECT)],                 Types::STRING),
    (&["sin", "cos", "tan", "atan", "exp", "log"],          1, &[N],                                 Types::FLOAT),
    (&["atan2", "fmod", "fdiv", "hypot"],                   2, &[N, N],                              Types::FLOAT),
    (&["round"],                                            1, &[N, I],                              Types::FLOAT),
    (&["is_nan", "is_finite", "is_infinite"],               1, &[N],                                 Types::BOOL),
    (&["in_array"],                                         3, &[NEEDLE, A, Is(Types::TRUE)],        Types::BOOL),
    (&["array_search"],                                     3, &[NEEDLE, A, Is(Types::TRUE)],        KEY.union(Types::FALSE)),
    (&["array_keys", "array_values"],                       1, &[A],                                 Types::ARRAY),
    (&["array_reverse"],                                    1, &[A, B],                              Types::ARRAY),
    (&["array_slice"],                                      2, &[A, I, I, B],                        Types::ARRAY),
    (&["array_key_first", "array_key_last", "key"],         1, &[A],                                 KEY.union(Types::NULL)),
    (&["array_is_list"],                                    1, &[A],                                 Types::BOOL),
    (&["current"],                                          1, &[A],                                 Types::ANY),
];

impl Argument {
    fn types(self) -> Types {
        match self {
            Is(types) => types,
            NonNegative | Offset => Types::INT,
            NonEmpty | Characters | Utf8 => Types::STRING,
        }
    }
}

pub fn is_quiet(function: Callable) -> bool {
    row(function).is_some()
}

fn row(function: Callable) -> Option<(usize, &'static [Argument], Types)> {
    let name = function.name()?.bytes();
    let row = QUIET.iter().find(|row| row.0.iter().any(|it| it.as_bytes() == name))?;
    function.is_stock_builtin().then_some((row.1, row.2, row.3))
}

impl<'b> Builder<'b> {
    fn may_be(&self, input: Input, wanted: Argument) -> bool {
        let text = self.literal(input.val).and_then(|it| it.as_str()).map(|it| it.bytes());
        match wanted {
            Characters => text.is_some_and(|text| !text.windows(2).any(|pair| pair == b"..")),
            Utf8 => text.is_some_and(|text| text.eq_ignore_ascii_case(b"UTF-8")),
            _ => input.expected.intersects(wanted.types()),
        }
    }

    fn check_range(&mut self, val: Val, wanted: Argument, first: Val) {
        let (payload, zero) = (self.payload(val), self.int(0));
        let is_outside = match wanted {
            NonEmpty => check(Relation::Equal, self.length_of(payload), zero),
            NonNegative => check(Relation::Less, payload, zero),
            Offset => {
                let subject = self.payload(first);
                check(Relation::Below, self.length_of(subject), payload)
            }
            _ => return,
        };
        self.expect(!is_outside, Reason::Value);
    }

    pub(super) fn call_quietly(&mut self, function: Callable, args: &[Input], then: Then<'_, 'b>) -> Lowered {
        let (needed, wanted, returned) = row(function).filter(|_| !function.has_call_notice())?;
        let fits = args.iter().zip(wanted).all(|(&input, &wanted)| self.may_be(input, wanted));
        (fits && (needed..=wanted.len()).contains(&args.len())).then_some(())?;
        let mut values = SmallVec::<[Val; 4]>::new();
        for (&input, &wanted) in args.iter().zip(wanted) {
            let val = self.demand(input, wanted.types())?;
            values.push(val);
            self.check_range(val, wanted, values[0]);
            // The result may be the very array.
            if let Some(home) = input.home.filter(|_| val.ty.unique) {
                self.state.get_mut(home).ty_mut().unique = false;
            }
        }
        let scratch = self.address(jit().arena.process.builtin_frame.get().addr());
        for (index, val) in (0..).zip(values) {
            self.store_zval(
                Place { base: scratch, offset: Slot(index).frame_offset() as i32, heap: Heap::NONE },
                val,
                Types::SLOT,
            );
        }
        let (callee, count) = (self.address(function.address()), self.int(args.len() as u32));
        self.store(Width::Word, scratch, frame::FUNCTION, Heap::NONE, callee);
        self.store(Width::Bits32, scratch, frame::ARG_COUNT, Heap::NONE, count);
        let result = self.address(jit().arena.process.builtin_result.get().addr());
        let args = [self.address(function.handler()?), scratch, result];
        let opline = self.op().address_for_fatal_errors();
        self.allocating_at(opline, self.file_address(), |builder| builder.emit(Op::CallQuietly, &args));
        let result = self.load_zval(
            Place { base: result, offset: layout::zval::VALUE, heap: Heap::VOLATILE },
            returned.into(),
            Hold::Owned,
        );
        then(self, result)
    }
}
