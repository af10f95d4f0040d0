//! Whether a function's variables can be reached by name, behind the back of its oplines.

use crate::ffi::zend::*;
use crate::ffi::{OpArray, Slot, Str, Zval};
use crate::optimizer::code::{Code, Inst};
use crate::optimizer::opcodes::Traits;

/// The engine refuses to call these dynamically, so the name is always in the caller's code.
const SYMBOL_TABLE_FUNCTIONS: [&[u8]; 3] = [b"compact", b"extract", b"get_defined_vars"];

pub fn has_dynamic_locals(code: &Code) -> bool {
    code.source.function_name().is_none() || code.source.shares_locals_with_autoloader()
        || code.insts.iter().any(|inst| reaches_locals(code, inst))
        // The HTTP stream wrapper writes this one into whichever function is running.
        || (0..code.variable_count).any(|slot| code.variable_name(Slot(slot)).bytes() == b"http_response_header")
}

/// `has_dynamic_locals`, for a finished function.
pub fn reaches_locals_by_name(function: OpArray) -> bool {
    Code::read(function).is_none_or(|code| has_dynamic_locals(&code))
}

/// Whether the function names `spl_autoload()`, or registers it by giving `spl_autoload_register()` no callback.
pub fn may_use_default_autoloader(function: OpArray) -> bool {
    let names = |value: Zval, name: &[u8]| {
        value
            .as_str()
            .is_some_and(|text| text.bytes().strip_prefix(b"\\").unwrap_or(text.bytes()).eq_ignore_ascii_case(name))
    };
    let registers_default = |code: Code| {
        let starts_call = |inst: &Inst| global_callee_name(&code, inst) == Some(b"spl_autoload_register");
        let sends_null_or_by_name = |send: &Inst| {
            send.has(Traits::IN_CALL)
                && (send.op2.is_const() || code.constant(send.op1).is_some_and(|value| value.type_code() == IS_NULL))
        };
        code.insts
            .windows(2)
            .any(|pair| starts_call(&pair[0]) && (pair[1].has(Traits::ENDS_CALL) || sends_null_or_by_name(&pair[1])))
    };
    let mut may_register = false;
    let names_it = function.literal_values().any(|value| {
        may_register |= names(value, b"spl_autoload_register");
        names(value, b"spl_autoload")
    });
    names_it || may_register && Code::read(function).is_some_and(registers_default)
}

fn reaches_locals(code: &Code, inst: &Inst) -> bool {
    match inst.opcode {
        // A debugger may look at any variable between two statements.
        ZEND_INCLUDE_OR_EVAL | ZEND_EXT_STMT => true,
        ZEND_FETCH_R
        | ZEND_FETCH_W
        | ZEND_FETCH_RW
        | ZEND_FETCH_IS
        | ZEND_FETCH_FUNC_ARG
        | ZEND_FETCH_UNSET
        | ZEND_UNSET_VAR
        | ZEND_ISSET_ISEMPTY_VAR => inst.extended & (ZEND_FETCH_GLOBAL | ZEND_FETCH_GLOBAL_LOCK) == 0,
        // `Phar::webPhar()` runs the requested page in its caller's scope.
        ZEND_INIT_STATIC_METHOD_CALL => code.name(inst.op2, 1).is_some_and(|method| method.bytes() == b"webphar"),
        ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME => {
            global_callee_name(code, inst).is_some_and(|name| SYMBOL_TABLE_FUNCTIONS.contains(&name))
        }
        _ => false,
    }
}

/// The lower-case name of the global function that a call may reach.
fn global_callee_name<'a>(code: &Code<'a>, inst: &Inst) -> Option<&'a [u8]> {
    match inst.opcode {
        ZEND_INIT_FCALL => code.name(inst.op2, 0),
        ZEND_INIT_FCALL_BY_NAME => code.name(inst.op2, 1),
        ZEND_INIT_NS_FCALL_BY_NAME => code.name(inst.op2, 2),
        _ => None,
    }
    .map(Str::bytes)
}
