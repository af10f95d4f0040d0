//! Names the rare values of the right type that an operation's fast path leaves to the engine.

use super::advice::Advice;
use super::expressions::Expression;
use crate::ffi::sys::*;
use crate::jit::profile::Port;

const DIVISOR: &str = "divides by 0 or -1, or divides an int above 2 ** 53";
const POWER: &str = "overflows an int, or has a negative exponent";
const CHOICE: &str = "got NAN, or both 0.0 and -0.0";

const BUILTINS: [(&str, &str); 9] = [
    ("ord()", "got a string that is not one byte long"),
    ("chr()", "got a number outside 0 to 255"),
    ("intdiv()", "divides by 0 or -1"),
    ("pow()", POWER),
    ("min()", CHOICE),
    ("max()", CHOICE),
    ("assert()", "fails"),
    ("implode()", "got an element that is neither a string nor an int"),
    ("htmlspecialchars()", "works in another encoding than UTF-8"),
];

pub fn describe(here: Expression) -> Option<(String, Advice)> {
    let (op, first) = (here.op(), || here.subject(Port::Op1));
    let rare = |subject: String, what: &str| Some((format!("{subject} {what}"), Advice::Rare));
    let is_compound = matches!(op.opcode(), ZEND_ASSIGN_OP..=ZEND_ASSIGN_STATIC_PROP_OP);
    match if is_compound { op.extended_value() } else { op.opcode() } {
        ZEND_DIV | ZEND_MOD => rare(here.whole()?, DIVISOR),
        ZEND_POW => rare(here.whole()?, POWER),
        ZEND_SL | ZEND_SR => rare(here.whole()?, "shifts by less than 0 or more than 63"),
        ZEND_SPACESHIP => rare("<=>".into(), "compares NAN"),
        ZEND_CAST if op.extended_value() == IS_LONG => {
            rare(first(), "is a string of more than digits, or a number too large for an int")
        }
        ZEND_CAST if op.extended_value() == IS_ARRAY => rare(first(), "is NAN"),
        ZEND_CAST | ZEND_BOOL | ZEND_BOOL_NOT | ZEND_JMPZ..=ZEND_JMPNZ_EX | ZEND_JMP_SET => {
            rare(first(), "is tested for truth, and is NAN, a resource or an object such as a SimpleXMLElement")
        }
        ZEND_ASSIGN_DIM => rare(here.member()?, "is given a string that is not one byte long"),
        ZEND_RECV | ZEND_RECV_INIT => Some((format!("{} was not passed", first()), Advice::Arguments)),
        ZEND_RECV_VARIADIC => Some(("the variadic parameter got named arguments".into(), Advice::Arguments)),
        ZEND_YIELD => rare("this generator".into(), "yields while it is being destroyed"),
        ZEND_SEND_UNPACK | ZEND_SEND_ARRAY | ZEND_ADD_ARRAY_UNPACK => rare(first(), "is spread, and has a new length"),
        ZEND_INIT_DYNAMIC_CALL | ZEND_INIT_USER_CALL => rare("the callable".into(), "is an array, but no pair"),
        _ if here.is_on_element() => rare(here.member()?, "has a negative offset into a string"),
        _ => {
            let call = here.whole().filter(|whole| whole.ends_with("()"))?;
            if call.contains("->") {
                return rare(call, "is called on an empty list");
            }
            let known = BUILTINS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&call));
            rare(call, known.map_or("got an empty string, a negative number or an offset past the end", |it| it.1))
        }
    }
}
